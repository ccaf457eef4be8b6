#include "check/check.h"

#include "check/exhaustive.h"
#include "check/stages.h"
#include "engine/progress.h"
#include "pipeline/engines.h"
#include "results/save.h"
#include "results/verdict.h"
#include "support/parallel.h"

namespace atomcheck::check {
namespace {

constexpr std::uint64_t default_cases = 10'000;
constexpr std::uint64_t default_collective_cases = 1'000;
constexpr std::uint32_t default_gpu_history = 1 << 16;
constexpr std::uint64_t progress_per_kernel = 1'000;

// The random cases are split between the spaces.
Budget budget_for(const pipeline::KernelRun& kernel, const engine::Options& options) {
  const engine::Target& target = kernel.simulation.target();
  const bool collective = target.probe.semantics.collective != Collective::none;
  const std::uint64_t spaces = target.probe.kernels.size();
  const std::uint64_t usual = collective ? default_collective_cases : default_cases;
  if (!kernel.is_reported) return {.cases = usual / 20, .schedules = collective ? 1U : 12U};

  const bool on_gpu = kernel.runner.engine() == Engine::gpu;
  return {.cases = (options.cases.value_or(usual) + spaces - 1) / spaces,
          .schedules = usual_schedules(target.probe.semantics),
          .history_calls = options.history_calls.value_or(on_gpu ? default_gpu_history : 0),
          .histories = options.histories};
}

std::uint64_t reported_kernels(std::span<const engine::Target> targets,
                               const engine::Options& options, const engine::GpuPool& gpus) {
  std::uint64_t kernels = 0;
  for (const engine::Target& target : targets) {
    const int engines =
        (options.engines != engine::Engines::gpu ? 1 : 0) + (gpus.can_run(target.arch) ? 1 : 0);
    kernels += engines * target.probe.kernels.size();
  }
  return kernels;
}

void run_recipe(const pipeline::KernelRun& kernel, const generate::Recipe& recipe) {
  kernel.triager.learn_off_the_record();
  const Case input = generate::make(kernel.simulation.domain(), recipe);
  kernel.triager.run({&input, 1}, recipe.seeds.back());
}

void run_campaign(const pipeline::KernelRun& kernel, const engine::Options& options,
                  engine::Progress& progress) {
  if (options.recipe) return run_recipe(kernel, *options.recipe);
  const Budget budget = budget_for(kernel, options);
  std::uint64_t done = 0;
  const auto share_of = [&](std::uint64_t cases) {
    return (progress_per_kernel - 1) * cases / budget.cases;
  };
  run_stages(kernel.runner, kernel.triager, kernel.builder, budget, options.seed,
             [&](std::uint64_t cases) {
               if (kernel.is_reported) progress.advance(share_of(done + cases) - share_of(done));
               done += cases;
             });
  if (options.exhaustive) run_all_byte_pairs(kernel, options.seed);
  if (kernel.is_reported) progress.advance(1);
}

}  // namespace

Report check(std::span<const Subject> subjects, const engine::Options& options) {
  Report report{.seed = options.seed};
  engine::GpuPool gpus(options, report);
  if (options.exhaustive) require_exhaustible(subjects, gpus, report);
  const compile::Compiler compiler = engine::make_compiler(options);
  const std::vector<probe::Request> requests =
      engine::requests_for(subjects, options, compiler, report);
  const std::vector<engine::Target> targets =
      engine::targets_of(requests, compiler.compile(requests, probe::Purpose::campaign));
  pipeline::note_targets_left_out(targets, options, gpus, report);

  engine::Progress progress(options, "checking",
                            progress_per_kernel * reported_kernels(targets, options, gpus));
  std::vector<pipeline::EngineResults> outcomes(targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    outcomes[index] = pipeline::run_on_engines(
        targets[index], options, gpus,
        [&](const pipeline::KernelRun& kernel) { run_campaign(kernel, options, progress); });
  });
  if (options.exhaustive) sweep_targets(targets, outcomes, compiler, options, gpus, report);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    for (Result& result : outcomes[index].results) {
      // One case says nothing of what else the subject has.
      if (!options.recipe)
        results::hold_to_expectation(result, targets[index].subject, outcomes[index].simulated);
      report.results.push_back(std::move(result));
    }
  }
  results::save_cases(report, options);
  return report;
}

Report compile(std::span<const Subject> subjects, const engine::Options& options,
               const std::filesystem::path& prebuilt) {
  Report report;
  const compile::Compiler compiler = engine::make_compiler(options);
  const std::vector<probe::Request> requests =
      engine::requests_for(subjects, options, compiler, report);
  for (const engine::Target& target : engine::targets_of(
           requests, prebuilt.empty() ? compiler.compile(requests, probe::Purpose::campaign)
                                      : compiler.compile_into(prebuilt, requests))) {
    Result& result = report.results.emplace_back(
        engine::blank_result(target, Engine::compiler, compiler.describe()));
    if (result.verdict != Verdict::error) result.verdict = Verdict::pass;
    if (results::expects_compile_error(target.subject, target.arch))
      results::hold_to_expectation(result, target.subject);
  }
  return report;
}

}  // namespace atomcheck::check
