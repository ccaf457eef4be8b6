#include "check/check.h"

#include "check/exhaustive.h"
#include "check/scenario.h"
#include "check/stages.h"
#include "pipeline/engines.h"
#include "results/verdict.h"
#include "support/rounding.h"

namespace atomcheck::check {
namespace {

constexpr std::uint64_t default_cases = 10'000;
constexpr std::uint64_t default_collective_cases = 1'000;
constexpr std::uint32_t default_gpu_history = 1 << 16;

// The random cases are split between the spaces.
Budget budget_for(const pipeline::KernelRun& kernel, const pipeline::Options& options) {
  const engine::Target& target = kernel.simulation.target();
  const bool collective = target.probe.semantics.collective != Collective::none;
  const std::uint64_t spaces = target.subject.spaces.size();
  const std::uint64_t usual = collective ? default_collective_cases : default_cases;
  if (!kernel.is_reported) return {.cases = usual / 20, .schedules = collective ? 1U : 12U};

  const bool on_gpu = kernel.runner.engine() == Engine::gpu;
  return {.cases = ceil_div(options.cases.value_or(usual), spaces),
          .schedules = usual_schedules(target.probe.semantics),
          .history_calls = options.history_calls.value_or(on_gpu ? default_gpu_history : 0),
          .histories = options.histories};
}

void run_recipe(const pipeline::KernelRun& kernel, const generate::Recipe& recipe) {
  kernel.triager.learn_off_the_record();
  const Case input = generate::make(kernel.simulation.domain(), recipe);
  kernel.triager.run({&input, 1}, recipe.seeds.back());
}

// The kernels that a target's results are made of, over all engines.
std::size_t reported_kernels(pipeline::Pipeline& pipeline, const engine::Target& target) {
  const int engines = (pipeline.options().engines != engine::Engines::gpu ? 1 : 0) +
                      (pipeline.gpus().can_run(target.arch) ? 1 : 0);
  return engines * target.probe.kernels.size();
}

void run_campaign(pipeline::Pipeline& pipeline, pipeline::Task& task,
                  const pipeline::KernelRun& kernel) {
  const pipeline::Options& options = pipeline.options();
  if (kernel.runner.domain().scenario) {
    return run_scenario(kernel.runner, kernel.triager, kernel.builder,
                        kernel.is_reported ? options.cases : std::nullopt, options.seed);
  }
  if (options.recipe) return run_recipe(kernel, *options.recipe);
  const Budget budget = budget_for(kernel, options);
  const auto all_cases =
      static_cast<double>(budget.cases * reported_kernels(pipeline, task.target));
  run_stages(kernel.runner, kernel.triager, kernel.builder, budget, options.seed,
             [&](std::uint64_t cases) {
               if (!kernel.is_reported) return;
               pipeline.show_progress(task,
                                      task.share_done + static_cast<double>(cases) / all_cases);
             });
  if (options.exhaustive) run_all_byte_pairs(kernel, options.seed);
}

}  // namespace

Report check(std::span<const Subject> subjects, const pipeline::Options& options,
             probe::KnownProbes compiled) {
  pipeline::Pipeline pipeline(options);
  pipeline.reuse(std::move(compiled));
  return pipeline.run([&] {
    pipeline.gpus();
    if (options.exhaustive) require_exhaustible(subjects, pipeline);
    pipeline.add(subjects);

    SweepQueue sweeps(pipeline);
    pipeline.compile_and_run(probe::Purpose::campaign, "checking", [&](pipeline::Task& task) {
      pipeline::EngineResults outcome = pipeline::run_on_engines(
          pipeline, task,
          [&](const pipeline::KernelRun& kernel) { run_campaign(pipeline, task, kernel); });
      if (options.exhaustive && sweeps.take(task, outcome)) return;
      // One case says nothing of what else the subject has.
      pipeline.settle(task, options.recipe ? std::move(outcome.results)
                                           : held_to_expectation(std::move(outcome), task.target));
    });
    sweeps.run();
  });
}

Report compile(std::span<const Subject> subjects, const pipeline::Options& options,
               const std::filesystem::path& prebuilt) {
  pipeline::Pipeline pipeline(options, Engine::compiler, "");
  const auto settle = [&](const pipeline::Task& task) {
    const engine::Target& target = task.target;
    Result result = engine::blank_result(target, Engine::compiler, pipeline.compiler().describe());
    if (result.verdict != Verdict::error) result.verdict = Verdict::pass;
    if (results::expects_compile_error(target.subject, target.arch)) {
      results::hold_to_expectation(result, target);
    }
    pipeline.settle(task, {std::move(result)});
  };
  return pipeline.run([&] {
    pipeline.add(subjects);
    if (prebuilt.empty()) {
      return pipeline.compile_and_run(probe::Purpose::campaign, "compiling", settle);
    }
    std::vector<probe::Probe> probes =
        pipeline.compiler().compile_into(prebuilt, pipeline.requests());
    for (std::size_t index = 0; index < probes.size(); ++index) {
      pipeline.tasks()[index].target.probe = std::move(probes[index]);
      settle(pipeline.tasks()[index]);
    }
  });
}

}  // namespace atomcheck::check
