// Fuzzing: a campaign that is bounded by time, guided by coverage, and keeps a corpus.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <span>

#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::fuzz {

struct Plan {
  std::chrono::milliseconds time{};  // for all subjects together
  Shard shard;
  std::filesystem::path corpus;

  // Ends the run before its time, once it is true. Asked often, from any thread.
  std::function<bool()> has_enough = [] { return false; };
};

// Throws UserError if there is no compiler, no GPU when one is demanded, or no place for the
// corpus.
Report run(std::span<const Subject> subjects, pipeline::Options options, const Plan& plan);

}  // namespace atomcheck::fuzz
