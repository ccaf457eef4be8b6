// Chooses the architectures that subjects are compiled for.
#pragma once

#include <span>
#include <vector>

#include "compile/compiler.h"
#include "engine/target.h"
#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::pipeline {

compile::Compiler make_compiler(const Options& options);

// Each subject with each of its architectures. What is left out is said in the report's notes.
std::vector<probe::Request> requests_for(std::span<const Subject> subjects, const Options& options,
                                         const compile::Compiler& compiler, Report& report);

std::vector<engine::Target> targets_of(std::span<const probe::Request> requests,
                                       std::vector<probe::Probe> probes);

}  // namespace atomcheck::pipeline
