// How a check or a replay is to be run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "compile/compiler.h"
#include "generate/recipe.h"
#include "gpu/device.h"
#include "model/subject.h"

namespace atomcheck::engine {

// Automatic is the simulator, and also the GPU if there is one that can run the PTX.
enum class Engines : std::uint8_t { automatic, sim, gpu, both };

constexpr bool demands_gpu(Engines engines) {
  return engines == Engines::gpu || engines == Engines::both;
}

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
  unsigned repeat = 20;                    // runs of each case in a replay

  std::vector<Arch> archs;  // empty for each subject's own
  Engines engines = Engines::automatic;
  int device = 0;
  std::function<std::unique_ptr<gpu::Device>(int ordinal)> open_device = gpu::open_device;
  compile::Settings compiler;
  std::vector<std::string> replay_flags;  // for nvcc, after those that a case holds
  unsigned jobs = 1;

  bool strict = false;
  KindSet allow;
  KindSet deny;

  std::filesystem::path save_directory;  // empty to save nothing
  bool save_caveats = false;
  ProgressCallback on_progress;
};

}  // namespace atomcheck::engine
