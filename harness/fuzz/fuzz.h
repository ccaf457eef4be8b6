// Fuzzing: a campaign that is bounded by time, guided by coverage, and keeps a corpus.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <span>

#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::fuzz {

struct Plan {
  std::chrono::milliseconds time{};  // for all subjects together
  Shard shard;
  std::filesystem::path corpus;
  bool every_gpu = true;  // otherwise Options::device alone

  // Asked often, from any thread. Once it is true the run ends, and is no pass.
  std::function<bool()> is_interrupted = [] { return false; };
  // Told of each failure when its case is saved, from one thread at a time.
  std::function<void(const Result&, const Finding&)> on_failure = [](auto&, auto&) {};
};

// Throws UserError if there is no compiler, no GPU when one is demanded, or no place for the
// corpus.
Report run(std::span<const Subject> subjects, const engine::Options& options, const Plan& plan);

}  // namespace atomcheck::fuzz
