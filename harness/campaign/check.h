// The main job: learn, generate, run, judge, shrink, save.
#pragma once

#include <filesystem>
#include <span>

#include "campaign/options.h"
#include "model/report.h"

namespace atomcheck::campaign {

// Throws UserError if there is no compiler, or no GPU when one is demanded.
Report check(std::span<const Subject> subjects, const Options& options);

// Only compiles: a result passes if its subject does. With a folder, also stores the probes there.
Report compile(std::span<const Subject> subjects, const Options& options,
               const std::filesystem::path& prebuilt = {});

}  // namespace atomcheck::campaign
