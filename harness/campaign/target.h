// Subjects, compiled for the architectures that they are to be checked on.
#pragma once

#include <span>
#include <vector>

#include "campaign/options.h"
#include "model/report.h"
#include "subject/compiler.h"

namespace atomcheck::campaign {

struct Target {
  Subject subject;
  Arch arch;
  subject::Probe probe;
};

subject::Compiler make_compiler(const Options& options);

// Each subject with each of its architectures. What is left out is said in the report's notes.
std::vector<subject::Request> requests_for(std::span<const Subject> subjects,
                                           const Options& options,
                                           const subject::Compiler& compiler, Report& report);

std::vector<Target> targets_of(std::span<const subject::Request> requests,
                               std::vector<subject::Probe> probes);

// A result with nothing run yet; an error if the target did not compile.
Result blank_result(const Target& target, Engine engine, std::string device);

}  // namespace atomcheck::campaign
