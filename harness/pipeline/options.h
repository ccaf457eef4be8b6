// How a command is to be run.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "compile/compiler.h"
#include "engine/gpu_set.h"
#include "generate/recipe.h"
#include "model/subject.h"
#include "results/live_report.h"
#include "results/verdict.h"

namespace atomcheck::pipeline {

// May be called from any thread, but from one at a time.
using ProgressCallback =
    std::function<void(std::string_view phase, std::uint64_t done, std::uint64_t total)>;

struct Options {
  std::uint64_t seed = 0;
  std::optional<std::uint64_t> cases;  // random ones, on top of the special cases of every run
  std::optional<std::uint32_t> history_calls;  // in the largest history
  unsigned histories = 2;                      // of that size, for each space
  bool exhaustive = false;
  std::optional<generate::Recipe> recipe;  // the one case to run, in place of a campaign
  unsigned lanes = 0;    // a proof covers so many lanes that work together; 0 for none
  unsigned repeat = 20;  // runs of each case in a replay

  std::vector<Arch> archs;  // empty for each subject's own
  engine::Engines engines = engine::Engines::automatic;
  std::optional<int> device = 0;  // empty for every GPU
  engine::OpenDevice open_device = gpu::open_device;
  compile::Settings compiler;
  std::vector<std::string> replay_flags;  // for nvcc, after those that a case holds
  unsigned jobs = 1;

  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  std::optional<std::chrono::milliseconds> time;  // from then until all work is stopped

  results::Strictness strictness;

  std::filesystem::path save_directory;  // empty to save nothing
  bool save_caveats = false;
  ProgressCallback on_progress;
  std::shared_ptr<results::LiveReport> report;  // to watch one run fill it; may be empty
};

}  // namespace atomcheck::pipeline
