#include "campaign/check.h"

#include "campaign/engines.h"
#include "campaign/exhaustive.h"
#include "campaign/progress.h"
#include "campaign/save.h"
#include "campaign/stages.h"
#include "campaign/verdict.h"
#include "support/parallel.h"

namespace atomcheck::campaign {
namespace {

constexpr std::uint64_t default_cases = 10'000;
constexpr std::uint64_t default_collective_cases = 1'000;
constexpr std::uint32_t default_gpu_history = 1 << 16;
constexpr std::uint64_t progress_per_kernel = 1'000;

// The random cases are split between the spaces.
Budget budget_for(const Bench& bench, const Options& options) {
  const Target& target = bench.simulation.target();
  const bool collective = target.probe.semantics.collective != Collective::none;
  const std::uint64_t spaces = target.probe.kernels.size();
  const std::uint64_t usual = collective ? default_collective_cases : default_cases;
  if (!bench.is_reported) return {.cases = usual / 20, .schedules = collective ? 1U : 12U};

  const bool on_gpu = bench.runner.engine() == Engine::gpu;
  return {.cases = (options.cases.value_or(usual) + spaces - 1) / spaces,
          .schedules = usual_schedules(target.probe.semantics),
          .history_calls = options.history_calls.value_or(on_gpu ? default_gpu_history : 0),
          .histories = options.histories};
}

std::uint64_t reported_kernels(std::span<const Target> targets, const Options& options,
                               const GpuPool& gpus) {
  std::uint64_t kernels = 0;
  for (const Target& target : targets) {
    const int engines =
        (options.engines != Engines::gpu ? 1 : 0) + (gpus.can_run(target.arch) ? 1 : 0);
    kernels += engines * target.probe.kernels.size();
  }
  return kernels;
}

void run_recipe(const Bench& bench, const generate::Recipe& recipe) {
  bench.examiner.learn_off_the_record();
  const Case input = generate::make(bench.simulation.domain(), recipe);
  bench.examiner.run({&input, 1}, recipe.seeds.back());
}

void run_campaign(const Bench& bench, const Options& options, Progress& progress) {
  if (options.recipe) return run_recipe(bench, *options.recipe);
  const Budget budget = budget_for(bench, options);
  std::uint64_t done = 0;
  const auto share_of = [&](std::uint64_t cases) {
    return (progress_per_kernel - 1) * cases / budget.cases;
  };
  run_stages(bench.runner, bench.examiner, bench.ledger, budget, options.seed,
             [&](std::uint64_t cases) {
               if (bench.is_reported) progress.advance(share_of(done + cases) - share_of(done));
               done += cases;
             });
  if (options.exhaustive) run_all_byte_pairs(bench, options.seed);
  if (bench.is_reported) progress.advance(1);
}

}  // namespace

Report check(std::span<const Subject> subjects, const Options& options) {
  Report report{.seed = options.seed};
  GpuPool gpus(options, report);
  if (options.exhaustive) require_exhaustible(subjects, gpus, report);
  const subject::Compiler compiler = make_compiler(options);
  const std::vector<subject::Request> requests = requests_for(subjects, options, compiler, report);
  const std::vector<Target> targets =
      targets_of(requests, compiler.compile(requests, subject::Purpose::campaign));
  note_targets_left_out(targets, options, gpus, report);

  Progress progress(options, "checking",
                    progress_per_kernel * reported_kernels(targets, options, gpus));
  std::vector<EngineResults> outcomes(targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    outcomes[index] = run_on_engines(targets[index], options, gpus, [&](const Bench& bench) {
      run_campaign(bench, options, progress);
    });
  });
  if (options.exhaustive) sweep_targets(targets, outcomes, compiler, options, gpus, report);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    for (Result& result : outcomes[index].results) {
      // One case says nothing of what else the subject has.
      if (!options.recipe)
        hold_to_expectation(result, targets[index].subject, outcomes[index].simulated);
      report.results.push_back(std::move(result));
    }
  }
  save_cases(report, options);
  return report;
}

Report compile(std::span<const Subject> subjects, const Options& options,
               const std::filesystem::path& prebuilt) {
  Report report;
  const subject::Compiler compiler = make_compiler(options);
  const std::vector<subject::Request> requests = requests_for(subjects, options, compiler, report);
  for (const Target& target : targets_of(
           requests, prebuilt.empty() ? compiler.compile(requests, subject::Purpose::campaign)
                                      : compiler.compile_into(prebuilt, requests))) {
    Result& result =
        report.results.emplace_back(blank_result(target, Engine::compiler, compiler.describe()));
    if (result.verdict != Verdict::error) result.verdict = Verdict::pass;
    if (expects_compile_error(target.subject, target.arch))
      hold_to_expectation(result, target.subject);
  }
  return report;
}

}  // namespace atomcheck::campaign
