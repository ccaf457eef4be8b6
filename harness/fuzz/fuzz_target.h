// All that a run knows about one subject on one target: what its slices have learned and found.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "fuzz/fuzz.h"
#include "fuzz/shared_pool.h"
#include "fuzz/time_slice.h"

namespace atomcheck::fuzz {

// What the targets of a run share.
struct FuzzContext {
  pipeline::Pipeline& pipeline;
  const Plan& plan;
  Corpus& corpus;
  std::function<bool()> must_stop;
};

// For use from any thread. A kernel is an index into the target's.
class FuzzTarget {
 public:
  FuzzTarget(const pipeline::Task& task, const FuzzContext& context);

  const engine::Target& target() const { return target_; }

  void run_simulator_slice(std::size_t kernel);
  void run_gpu_slice(std::size_t kernel, std::size_t model, gpu::Device& device);
  void save_pools();

  void settle();

 private:
  // One kernel on one engine.
  struct KernelState {
    std::mutex first_slice;  // held during the first slice, which the others build on
    std::uint64_t slices = 0;
    bool has_run = false;  // its first slice has ended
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

  using SliceWork = std::function<void(TimeSlice&, engine::Simulation&)>;

  void run_slice(EngineState& engine, std::size_t kernel, const SliceWork& work);
  TimeSlice begin_slice(EngineState& engine, std::size_t kernel,
                        const engine::Simulation& simulation);
  void end_slice(EngineState& engine, std::size_t kernel, TimeSlice slice);

  // These three need the lock to be held.
  void save_failures();
  Result result_of(const EngineState& engine) const;
  std::vector<Result> results_so_far() const;

  const pipeline::Task& task_;
  const engine::Target& target_;
  const FuzzContext& context_;

  mutable std::mutex mutex_;
  std::deque<EngineState> engines_;  // the simulator's, then one for each model
  std::vector<std::optional<SharedPool>> pools_;
  std::map<Kind, std::filesystem::path> case_files_;
};

}  // namespace atomcheck::fuzz
