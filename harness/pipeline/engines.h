// Runs one piece of work on each engine that was asked for and can run a target.
#pragma once

#include <functional>
#include <vector>

#include "pipeline/pipeline.h"
#include "triage/triager.h"

namespace atomcheck::pipeline {

// One kernel on one engine.
struct KernelRun {
  engine::Runner& runner;
  engine::Simulation& simulation;
  triage::Triager& triager;
  results::ResultBuilder& builder;
  bool is_reported;  // false when the simulator only runs ahead of the GPU
};

using Work = std::function<void(const KernelRun&)>;

// A target's results. They are concluded, but not yet held to the subject's expectation.
struct EngineResults {
  std::vector<Result> results;
  KindSet simulated;
  std::map<Space, Policy> learned;  // on the last engine
};

// The simulator always goes first, even when only the GPU was asked for: what it finds decides how
// carefully kernels are launched. If the run is stopped, the results hold what was found until
// then.
EngineResults run_on_engines(Pipeline& pipeline, const Task& task, const Work& work);

// Runs `work`. If it is stopped, or the PTX cannot be read, the builder says so and keeps the rest.
void run_into(results::ResultBuilder& builder, const std::function<void()>& work);

// Picks the results of the engines that were asked for, and gives them their verdicts. `on_gpu` is
// asked for that of each model of GPU that can run the target.
EngineResults concluded(Pipeline& pipeline, const engine::Target& target, Result on_simulator,
                        const std::function<Result(std::size_t model)>& on_gpu);

std::vector<Result> held_to_expectation(EngineResults concluded, const engine::Target& target);

}  // namespace atomcheck::pipeline
