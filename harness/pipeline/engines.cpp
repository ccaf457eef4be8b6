#include "pipeline/engines.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "engine/gpu_runner.h"
#include "model/names.h"
#include "ptx/module.h"
#include "results/verdict.h"
#include "support/error.h"

namespace atomcheck::pipeline {
namespace {

void work_on(engine::Runner& runner, engine::Simulation& simulation,
             results::ResultBuilder& builder, const engine::Options& options, const Work& work) {
  const bool is_reported =
      runner.engine() == Engine::gpu || options.engines != engine::Engines::gpu;
  triage::Triager triager(runner, simulation, builder, options.seed);
  if (!is_reported) triager.keep_cases_as_they_are();
  work({runner, simulation, triager, builder, is_reported});
}

Result run_on_gpu(const engine::Target& target, const engine::Options& options,
                  engine::GpuPool& gpus, std::deque<engine::Simulation>& simulations,
                  const results::ResultBuilder& simulated, const Work& work) {
  if (!gpus.can_run(target.arch)) return mismatch_result(target, gpus);
  results::ResultBuilder builder(engine::blank_result(target, Engine::gpu, gpus.info().name));
  try {
    gpus.with_device([&](gpu::Device& device) {
      for (engine::Simulation& simulation : simulations) {
        engine::GpuRunner runner(device, simulation, simulated.kinds_in(simulation.domain().space));
        work_on(runner, simulation, builder, options, work);
        if (runner.stopped())
          builder.count_trial({.history = {Ending::inconclusive, runner.stop_reason()}});
      }
    });
  } catch (const UserError& error) {
    builder.count_trial({.history = {Ending::inconclusive, error.what()}});
  }
  return std::move(builder).close();
}

// With no simulator result beside it, a pass on the GPU would hide what the simulator saw.
void mention_unshown(Result& result, KindSet simulated) {
  for (const Kind kind : every<Kind>()) {
    if (!simulated.contains(kind) || results::kinds_of(result).contains(kind)) continue;
    result.warnings.push_back(fmt::format(
        "the simulator finds {}, which this GPU did not show; see --engine sim", name_of(kind)));
  }
}

EngineResults run_compiled(const engine::Target& target, const engine::Options& options,
                           engine::GpuPool& gpus, const Work& asked) {
  EngineResults all;
  const Work work = [&](const KernelRun& kernel) {
    asked(kernel);
    all.learned[kernel.runner.domain().space] = kernel.triager.learned();
  };
  std::deque<engine::Simulation> simulations;
  results::ResultBuilder builder(
      engine::blank_result(target, Engine::sim, std::string(engine::simulator_name)));
  for (const probe::Kernel& kernel : target.probe.kernels) {
    engine::Simulation& simulation = simulations.emplace_back(target, kernel);
    work_on(simulation, simulation, builder, options, work);
  }
  std::vector<Result> on_gpu;
  if (engine::demands_gpu(options.engines) || gpus.can_run(target.arch)) {
    on_gpu.push_back(run_on_gpu(target, options, gpus, simulations, builder, work));
  }

  Result on_simulator = std::move(builder).close();
  all.simulated = results::kinds_of(on_simulator);
  all.results = concluded(std::move(on_simulator), std::move(on_gpu), target.subject, options);
  return all;
}

}  // namespace

Result mismatch_result(const engine::Target& target, const engine::GpuPool& gpus) {
  Result result = engine::blank_result(target, Engine::gpu, gpus.info().name);
  result.verdict = Verdict::error;
  result.reason = gpus.mismatch(target.arch) + "; choose a target with --arch, such as native";
  return result;
}

std::vector<Result> concluded(Result on_simulator, std::vector<Result> on_gpus,
                              const Subject& subject, const engine::Options& options) {
  std::vector<Result> results = std::move(on_gpus);
  if (options.engines == engine::Engines::gpu) {
    for (Result& result : results) mention_unshown(result, results::kinds_of(on_simulator));
  } else {
    results.insert(results.begin(), std::move(on_simulator));
  }
  for (Result& result : results) results::conclude(result, subject, options);
  return results;
}

EngineResults run_on_engines(const engine::Target& target, const engine::Options& options,
                             engine::GpuPool& gpus, const Work& work) {
  Result not_run =
      options.engines == engine::Engines::gpu
          ? engine::blank_result(target, Engine::gpu, gpus.info().name)
          : engine::blank_result(target, Engine::sim, std::string(engine::simulator_name));
  try {
    if (not_run.verdict != Verdict::error) return run_compiled(target, options, gpus, work);
  } catch (const ptx::SyntaxError& error) {
    not_run.reason = fmt::format("its PTX cannot be read: {}", error.what());
  }
  return {{std::move(not_run)}};
}

void note_targets_left_out(std::span<const engine::Target> targets, const engine::Options& options,
                           const engine::GpuPool& gpus, Report& report) {
  if (options.engines != engine::Engines::automatic || !gpus.present()) return;
  std::set<Arch> archs;
  for (const engine::Target& target : targets) archs.insert(target.arch);
  for (const Arch& arch : archs) {
    if (gpus.can_run(arch)) continue;
    report.notes.push_back(
        fmt::format("the GPU is left out for {}: {}", name_of(arch), gpus.mismatch(arch)));
  }
}

}  // namespace atomcheck::pipeline
