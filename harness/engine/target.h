// Subjects, compiled for the architectures that they are to be checked on.
#pragma once

#include <span>
#include <vector>

#include "compile/compiler.h"
#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::engine {

struct Target {
  Subject subject;
  Arch arch;
  probe::Probe probe;
};

compile::Compiler make_compiler(const Options& options);

// Each subject with each of its architectures. What is left out is said in the report's notes.
std::vector<probe::Request> requests_for(std::span<const Subject> subjects, const Options& options,
                                         const compile::Compiler& compiler, Report& report);

std::vector<Target> targets_of(std::span<const probe::Request> requests,
                               std::vector<probe::Probe> probes);

// A result with nothing run yet; an error if the target did not compile.
Result blank_result(const Target& target, Engine engine, std::string device);

}  // namespace atomcheck::engine
