// All that a run knows about one subject on one target: what its slices have learned and found.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "fuzz/fuzz.h"
#include "fuzz/gpu_set.h"
#include "fuzz/shared_pool.h"
#include "fuzz/time_slice.h"

namespace atomcheck::fuzz {

// What a run's tracks share.
struct Setting {
  const engine::Options& options;
  const Plan& plan;
  const GpuSet& gpus;
  Corpus& corpus;
  std::function<bool()> must_stop;
  std::mutex announcing;
};

// For use from any thread. A kernel is an index into the target's.
class FuzzTarget {
 public:
  FuzzTarget(const engine::Target& target, Setting& setting);

  const engine::Target& target() const { return target_; }

  void run_simulator_slice(std::size_t kernel);
  void run_gpu_slice(std::size_t kernel, std::size_t model, gpu::Device& device);
  void save_pools();

  // With their verdicts, as they stand.
  std::vector<Result> results() const;

 private:
  // One kernel on one engine.
  struct KernelState {
    std::mutex opening;  // held during the first slice, which the others build on
    std::uint64_t slices = 0;
    bool is_open = false;
    bool has_stopped = false;
    Policy policy;
  };

  // One engine: the simulator, or a model of GPU.
  struct EngineState {
    EngineState(const Result& blank, std::size_t count) : builder(blank), kernels(count) {}

    results::ResultBuilder builder;
    std::vector<KernelState> kernels;
    unsigned dead_workers = 0;
  };

  using Take = std::function<void(TimeSlice&, engine::Simulation&)>;

  void run_slice(EngineState& engine, std::size_t kernel, const Take& take);
  TimeSlice begin_slice(EngineState& engine, std::size_t kernel,
                        const engine::Simulation& simulation);
  void end_slice(EngineState& engine, std::size_t kernel, TimeSlice slice);
  void save_failures();
  Result result_of(const EngineState& engine) const;
  std::vector<Result> results_while_locked() const;
  void doubt_quiet_failures(std::vector<Result>& results) const;

  const engine::Target& target_;
  Setting& setting_;

  mutable std::mutex mutex_;
  std::deque<EngineState> engines_;  // the simulator's, then one for each model
  std::vector<std::optional<SharedPool>> pools_;
  std::map<Kind, std::filesystem::path> case_files_;
};

}  // namespace atomcheck::fuzz
