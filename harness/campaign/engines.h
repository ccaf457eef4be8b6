// Runs one piece of work on each engine that was asked for and can run a target.
#pragma once

#include <functional>
#include <vector>

#include "campaign/examiner.h"
#include "campaign/gpu_pool.h"
#include "campaign/target.h"

namespace atomcheck::campaign {

// One kernel on one engine.
struct Bench {
  Runner& runner;
  Simulation& simulation;
  Examiner& examiner;
  Ledger& ledger;
  bool is_reported;  // false when the simulator only scouts for the GPU
};

using Work = std::function<void(const Bench&)>;

// The simulator always goes first, even when only the GPU was asked for: what it finds decides how
// carefully kernels are launched. Results are concluded, but not yet held to expectations.
struct EngineResults {
  std::vector<Result> results;
  KindSet simulated;
  std::map<Space, Policy> learned;  // on the last engine
};

EngineResults run_on_engines(const Target& target, const Options& options, GpuPool& gpus,
                             const Work& work);

// The error of a target on a GPU that was demanded and cannot run it.
Result mismatch_result(const Target& target, const GpuPool& gpus);

// The results of the engines that were asked for, with their verdicts.
std::vector<Result> concluded(Result on_simulator, std::vector<Result> on_gpus,
                              const Subject& subject, const Options& options);

// Says which of the targets the GPU cannot run, under the automatic choice of engines.
void note_targets_left_out(std::span<const Target> targets, const Options& options,
                           const GpuPool& gpus, Report& report);

}  // namespace atomcheck::campaign
