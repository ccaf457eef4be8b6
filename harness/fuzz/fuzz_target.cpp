#include "fuzz/fuzz_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "generate/mutate.h"
#include "model/names.h"
#include "ptx/module.h"
#include "results/verdict.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

FuzzTarget::FuzzTarget(const engine::Target& target, Setting& setting)
    : target_(target), setting_(setting), pools_(target.probe.kernels.size()) {
  const std::string simulator(engine::simulator_name);
  engines_.emplace_back(engine::blank_result(target, Engine::sim, simulator), pools_.size());
  for (const engine::GpuPool* model : setting.gpus.models()) {
    engines_.emplace_back(engine::blank_result(target, Engine::gpu, model->info().name),
                          pools_.size());
  }
}

void FuzzTarget::run_simulator_slice(std::size_t kernel) {
  run_slice(engines_[0], kernel, fuzz_on_simulator);
}

// The simulator goes first: what it finds decides how carefully kernels are launched.
void FuzzTarget::run_gpu_slice(std::size_t kernel, std::size_t model, gpu::Device& device) {
  const KernelState& simulated = engines_[0].kernels[kernel];
  std::unique_lock lock(mutex_);
  if (!simulated.is_open) {
    lock.unlock();
    run_simulator_slice(kernel);
    lock.lock();
  }
  if (!simulated.is_open) return;
  const KindSet found = engines_[0].builder.kinds_in(target_.probe.kernels[kernel].space);
  const Policy fallback = simulated.policy;
  lock.unlock();

  run_slice(engines_[1 + model], kernel, [&](TimeSlice& slice, engine::Simulation& simulation) {
    if (slice.is_opening()) slice.policy = fallback;
    fuzz_on_gpu(slice, simulation, device, found);
  });
}

// A simulation is made anew for each slice, so that memory does not grow with the subjects.
void FuzzTarget::run_slice(EngineState& engine, std::size_t kernel, const Take& take) {
  std::unique_lock opening(engine.kernels[kernel].opening);
  if (setting_.must_stop()) return;
  try {
    engine::Simulation simulation(target_, target_.probe.kernels[kernel]);
    TimeSlice slice = begin_slice(engine, kernel, simulation);
    if (!slice.is_opening()) opening.unlock();
    take(slice, simulation);
    end_slice(engine, kernel, std::move(slice));
  } catch (const ptx::SyntaxError& error) {
    const std::scoped_lock lock(mutex_);
    const std::string reason = fmt::format("its PTX cannot be read: {}", error.what());
    for (EngineState& each : engines_)
      each.builder.count_trial({.history = {Ending::inconclusive, reason}});
  }
}

TimeSlice FuzzTarget::begin_slice(EngineState& engine, std::size_t kernel,
                                  const engine::Simulation& simulation) {
  const std::scoped_lock lock(mutex_);
  std::optional<SharedPool>& shared = pools_[kernel];
  if (!shared) shared.emplace(simulation, setting_.corpus);
  KernelState& state = engine.kernels[kernel];
  const std::uint64_t stream =
      hash_bytes(fmt::format("{} {} {} {}", target_.subject.name, name_of(target_.arch),
                             name_of(simulation.kernel().space), engine.builder.device()));
  TimeSlice slice{.options = setting_.options,
                  .shard = setting_.plan.shard,
                  .must_stop = setting_.must_stop,
                  .seed = mix(mix(setting_.options.seed, stream), state.slices),
                  .number = state.slices++,
                  .builder = engine.builder.branch(),
                  .policy = state.policy,
                  .pool = shared->pool(),
                  .has_stopped = state.has_stopped};
  if (!slice.is_opening()) return slice;

  for (const SavedFailure* saved : setting_.corpus.failures_to_run_on(target_.subject)) {
    if (generate::suits(simulation.domain(), saved->example.input))
      slice.saved_failures.push_back(saved);
  }
  if (&engine == &engines_[0]) {
    slice.saved_cases = shared->load(simulation.domain());
  } else {
    for (const std::shared_ptr<const Input>& made : slice.pool.cases()) {
      if (can_be_judged_on_a_gpu(made->input)) slice.saved_cases.push_back(*made);
    }
  }
  return slice;
}

void FuzzTarget::end_slice(EngineState& engine, std::size_t kernel, TimeSlice slice) {
  {
    const std::scoped_lock lock(mutex_);
    KernelState& state = engine.kernels[kernel];
    state.policy = {state.policy.caveats | slice.policy.caveats, slice.policy.nan};
    state.is_open = true;
    state.has_stopped |= slice.has_stopped;
    engine.dead_workers += slice.dead_workers;
    const bool has_news = !slice.builder.findings().empty();
    engine.builder.absorb(std::move(slice.builder));
    if (has_news) save_failures();
  }
  pools_[kernel]->absorb(slice.pool);
}

// At once, since the run may be killed.
void FuzzTarget::save_failures() {
  for (Result& result : results_while_locked()) {
    for (Finding& finding : result.findings) {
      if (!finding.fails()) continue;
      finding.case_file = setting_.corpus.keep_failure(finding.example.value());
      if (!case_files_.emplace(finding.kind, finding.case_file).second) continue;
      const std::scoped_lock lock(setting_.announcing);
      setting_.plan.on_failure(result, finding);
    }
  }
}

void FuzzTarget::save_pools() {
  for (std::optional<SharedPool>& shared : pools_) {
    if (shared) shared->save();
  }
}

Result FuzzTarget::result_of(const EngineState& engine) const {
  results::ResultBuilder builder = engine.builder;
  if (!std::ranges::all_of(engine.kernels, &KernelState::is_open)) {
    builder.count_trial(
        {.history = {Ending::inconclusive, "the run ended before its slice; raise --time"}});
  }
  Result result = std::move(builder).close();
  if (engine.dead_workers > 0) {
    result.warnings.push_back(fmt::format(
        "launches that ran again because their GPU worker died: {}", engine.dead_workers));
  }
  for (Finding& finding : result.findings) {
    if (case_files_.contains(finding.kind)) finding.case_file = case_files_.at(finding.kind);
  }
  return result;
}

std::vector<Result> FuzzTarget::results_while_locked() const {
  const engine::Options& options = setting_.options;
  std::vector<Result> on_gpus;
  for (std::size_t model = 0; model < setting_.gpus.models().size(); ++model) {
    const engine::GpuPool& gpus = *setting_.gpus.models()[model];
    if (!target_.probe.error.empty()) {
      if (options.engines == engine::Engines::gpu)
        on_gpus.push_back(result_of(engines_[1 + model]));
    } else if (gpus.can_run(target_.arch)) {
      on_gpus.push_back(result_of(engines_[1 + model]));
    } else if (engine::demands_gpu(options.engines) && !setting_.gpus.can_run(target_.arch)) {
      on_gpus.push_back(pipeline::mismatch_result(target_, gpus));
    }
  }
  Result on_simulator = result_of(engines_[0]);
  const KindSet simulated = results::kinds_of(on_simulator);
  std::vector<Result> results =
      pipeline::concluded(std::move(on_simulator), std::move(on_gpus), target_.subject, options);
  for (Result& result : results) results::hold_to_expectation(result, target_.subject, simulated);
  return results;
}

// A race that stays away tonight is not fixed, as long as the code is the same.
void FuzzTarget::doubt_quiet_failures(std::vector<Result>& results) const {
  for (const SavedFailure* saved : setting_.corpus.failures_of(target_.subject)) {
    const Counterexample& example = saved->example;
    const Kind kind = example.violation.kind;
    const bool recurred = std::ranges::any_of(results, [&](const Result& result) {
      return result.verdict == Verdict::fail || results::kinds_of(result).contains(kind);
    });
    const bool is_same_code =
        example.arch == target_.arch && example.ptx_hash == target_.probe.ptx_hash;
    const bool counts =
        results::severity_of(kind, target_.subject, setting_.options) == Severity::fault;
    const bool is_settled_by_simulator =
        example.engine == Engine::sim && setting_.options.engines != engine::Engines::gpu;
    if (recurred || !is_same_code || !counts || is_settled_by_simulator) continue;
    for (Result& result : results) {
      if (result.verdict != Verdict::pass) continue;
      result.verdict = Verdict::inconclusive;
      result.reason = fmt::format(
          "the {} in {} did not recur, but the code is unchanged; replay it, or delete it",
          name_of(kind), saved->file.string());
    }
  }
}

std::vector<Result> FuzzTarget::results() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Result> results = results_while_locked();
  doubt_quiet_failures(results);
  for (Result& result : results) {
    for (const std::optional<SharedPool>& shared : pools_) {
      if (shared && result.engine == Engine::sim) shared->pool().count_into(result.coverage);
    }
  }
  return results;
}

}  // namespace atomcheck::fuzz
