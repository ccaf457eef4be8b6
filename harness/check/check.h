// The main job: learn, generate, run, judge, shrink, save.
#pragma once

#include <filesystem>
#include <span>

#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::check {

// Throws UserError if there is no compiler, or no GPU when one is demanded.
Report check(std::span<const Subject> subjects, const pipeline::Options& options,
             probe::KnownProbes compiled = {});

// Only compiles: a result passes if its subject does. With a folder, also stores the probes there.
Report compile(std::span<const Subject> subjects, const pipeline::Options& options,
               const std::filesystem::path& prebuilt = {});

}  // namespace atomcheck::check
