// Runs one piece of work on each engine that was asked for and can run a target.
#pragma once

#include <functional>
#include <vector>

#include "engine/gpu_pool.h"
#include "engine/target.h"
#include "triage/triager.h"

namespace atomcheck::pipeline {

// One kernel on one engine.
struct KernelRun {
  engine::Runner& runner;
  engine::Simulation& simulation;
  triage::Triager& triager;
  results::ResultBuilder& builder;
  bool is_reported;  // false when the simulator only scouts for the GPU
};

using Work = std::function<void(const KernelRun&)>;

// The simulator always goes first, even when only the GPU was asked for: what it finds decides how
// carefully kernels are launched. Results are concluded, but not yet held to expectations.
struct EngineResults {
  std::vector<Result> results;
  KindSet simulated;
  std::map<Space, Policy> learned;  // on the last engine
};

EngineResults run_on_engines(const engine::Target& target, const engine::Options& options,
                             engine::GpuPool& gpus, const Work& work);

// The error of a target on a GPU that was demanded and cannot run it.
Result mismatch_result(const engine::Target& target, const engine::GpuPool& gpus);

// The results of the engines that were asked for, with their verdicts.
std::vector<Result> concluded(Result on_simulator, std::vector<Result> on_gpus,
                              const Subject& subject, const engine::Options& options);

// Says which of the targets the GPU cannot run, under the automatic choice of engines.
void note_targets_left_out(std::span<const engine::Target> targets, const engine::Options& options,
                           const engine::GpuPool& gpus, Report& report);

}  // namespace atomcheck::pipeline
