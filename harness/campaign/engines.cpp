#include "campaign/engines.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "campaign/gpu_runner.h"
#include "campaign/verdict.h"
#include "model/names.h"
#include "ptx/module.h"
#include "support/error.h"

namespace atomcheck::campaign {
namespace {

void work_on(Runner& runner, Simulation& simulation, Ledger& ledger, const Options& options,
             const Work& work) {
  const bool is_reported = runner.engine() == Engine::gpu || options.engines != Engines::gpu;
  Examiner examiner(runner, simulation, ledger, options.seed);
  if (!is_reported) examiner.keep_cases_as_they_are();
  work({runner, simulation, examiner, ledger, is_reported});
}

Result run_on_gpu(const Target& target, const Options& options, GpuPool& gpus,
                  std::deque<Simulation>& simulations, const Ledger& simulated, const Work& work) {
  if (!gpus.can_run(target.arch)) return mismatch_result(target, gpus);
  Ledger ledger(blank_result(target, Engine::gpu, gpus.info().name));
  try {
    gpus.with_device([&](gpu::Device& device) {
      for (Simulation& simulation : simulations) {
        GpuRunner runner(device, simulation, simulated.kinds_in(simulation.domain().space));
        work_on(runner, simulation, ledger, options, work);
        if (runner.stopped())
          ledger.count_trial({.history = {Ending::inconclusive, runner.stop_reason()}});
      }
    });
  } catch (const UserError& error) {
    ledger.count_trial({.history = {Ending::inconclusive, error.what()}});
  }
  return std::move(ledger).close();
}

// With no simulator result beside it, a pass on the GPU would hide what the simulator saw.
void mention_unshown(Result& result, KindSet simulated) {
  for (const Kind kind : every<Kind>()) {
    if (!simulated.contains(kind) || kinds_of(result).contains(kind)) continue;
    result.warnings.push_back(fmt::format(
        "the simulator finds {}, which this GPU did not show; see --engine sim", name_of(kind)));
  }
}

EngineResults run_compiled(const Target& target, const Options& options, GpuPool& gpus,
                           const Work& asked) {
  EngineResults all;
  const Work work = [&](const Bench& bench) {
    asked(bench);
    all.learned[bench.runner.domain().space] = bench.examiner.learned();
  };
  std::deque<Simulation> simulations;
  Ledger ledger(blank_result(target, Engine::sim, std::string(simulator_name)));
  for (const subject::Kernel& kernel : target.probe.kernels) {
    Simulation& simulation = simulations.emplace_back(target, kernel);
    work_on(simulation, simulation, ledger, options, work);
  }
  std::vector<Result> on_gpu;
  if (demands_gpu(options.engines) || gpus.can_run(target.arch)) {
    on_gpu.push_back(run_on_gpu(target, options, gpus, simulations, ledger, work));
  }

  Result on_simulator = std::move(ledger).close();
  all.simulated = kinds_of(on_simulator);
  all.results = concluded(std::move(on_simulator), std::move(on_gpu), target.subject, options);
  return all;
}

}  // namespace

Result mismatch_result(const Target& target, const GpuPool& gpus) {
  Result result = blank_result(target, Engine::gpu, gpus.info().name);
  result.verdict = Verdict::error;
  result.reason = gpus.mismatch(target.arch) + "; choose a target with --arch, such as native";
  return result;
}

std::vector<Result> concluded(Result on_simulator, std::vector<Result> on_gpus,
                              const Subject& subject, const Options& options) {
  std::vector<Result> results = std::move(on_gpus);
  if (options.engines == Engines::gpu) {
    for (Result& result : results) mention_unshown(result, kinds_of(on_simulator));
  } else {
    results.insert(results.begin(), std::move(on_simulator));
  }
  for (Result& result : results) conclude(result, subject, options);
  return results;
}

EngineResults run_on_engines(const Target& target, const Options& options, GpuPool& gpus,
                             const Work& work) {
  Result not_run = options.engines == Engines::gpu
                       ? blank_result(target, Engine::gpu, gpus.info().name)
                       : blank_result(target, Engine::sim, std::string(simulator_name));
  try {
    if (not_run.verdict != Verdict::error) return run_compiled(target, options, gpus, work);
  } catch (const ptx::SyntaxError& error) {
    not_run.reason = fmt::format("its PTX cannot be read: {}", error.what());
  }
  return {{std::move(not_run)}};
}

void note_targets_left_out(std::span<const Target> targets, const Options& options,
                           const GpuPool& gpus, Report& report) {
  if (options.engines != Engines::automatic || !gpus.present()) return;
  std::set<Arch> archs;
  for (const Target& target : targets) archs.insert(target.arch);
  for (const Arch& arch : archs) {
    if (gpus.can_run(arch)) continue;
    report.notes.push_back(
        fmt::format("the GPU is left out for {}: {}", name_of(arch), gpus.mismatch(arch)));
  }
}

}  // namespace atomcheck::campaign
