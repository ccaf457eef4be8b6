// A subject, compiled for one of the architectures that it is to be checked on.
#pragma once

#include <string>

#include "model/report.h"
#include "probe/probe.h"

namespace atomcheck::engine {

struct Target {
  Subject subject;
  Arch arch;
  probe::Probe probe;
};

// A result with nothing run yet; an error if the target did not compile.
Result blank_result(const Target& target, Engine engine, std::string device);

}  // namespace atomcheck::engine
