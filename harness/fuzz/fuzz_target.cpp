#include "fuzz/fuzz_target.h"

#include <fmt/format.h>

#include <algorithm>

#include "generate/mutate.h"
#include "model/names.h"
#include "results/recurrence.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

namespace {

constexpr std::string_view too_little_time = "the run ended before its first cases; raise --time";

}  // namespace

FuzzTarget::FuzzTarget(const pipeline::Task& task, const FuzzContext& context)
    : task_(task), target_(task.target), context_(context), pools_(target_.probe.kernels.size()) {
  const std::string simulator(engine::simulator_name);
  engines_.emplace_back(engine::blank_result(target_, Engine::sim, simulator), pools_.size());
  for (const engine::GpuPool* model : context.pipeline.gpus().models()) {
    engines_.emplace_back(engine::blank_result(target_, Engine::gpu, model->info().name),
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
  if (!simulated.has_run) {
    lock.unlock();
    run_simulator_slice(kernel);
    lock.lock();
  }
  if (!simulated.has_run) return;
  const KindSet found = engines_[0].builder.kinds_in(target_.probe.kernels[kernel].space);
  const Policy fallback = simulated.policy;
  lock.unlock();

  run_slice(engines_[1 + model], kernel, [&](TimeSlice& slice, engine::Simulation& simulation) {
    if (slice.is_first()) slice.policy = fallback;
    fuzz_on_gpu(slice, simulation, device, found);
  });
}

// A simulation is made anew for each slice, so that memory does not grow with the subjects.
void FuzzTarget::run_slice(EngineState& engine, std::size_t kernel, const SliceWork& work) {
  std::unique_lock first_slice(engine.kernels[kernel].first_slice);
  if (engine.kernels[kernel].slices > 0 && context_.must_stop()) return;
  results::ResultBuilder not_begun({});
  pipeline::run_into(not_begun, [&] {
    engine::Simulation simulation(target_, target_.probe.kernels[kernel]);
    TimeSlice slice = begin_slice(engine, kernel, simulation);
    if (!slice.is_first()) first_slice.unlock();
    try {
      work(slice, simulation);
    } catch (const Stopped&) {
      // A pass rests on the first slice. The others only add to it.
      if (slice.is_first()) slice.builder.give_up(too_little_time);
    }
    end_slice(engine, kernel, std::move(slice));
  });
  const std::scoped_lock lock(mutex_);
  for (EngineState& each : engines_) each.builder.absorb(not_begun);
}

TimeSlice FuzzTarget::begin_slice(EngineState& engine, std::size_t kernel,
                                  const engine::Simulation& simulation) {
  const std::scoped_lock lock(mutex_);
  std::optional<SharedPool>& shared = pools_[kernel];
  if (!shared) shared.emplace(simulation, context_.corpus);
  KernelState& state = engine.kernels[kernel];
  const std::uint64_t stream =
      hash_bytes(fmt::format("{} {} {} {}", target_.subject.name, name_of(target_.arch),
                             name_of(simulation.kernel().space), engine.builder.device()));
  TimeSlice slice{.options = context_.pipeline.options(),
                  .shard = context_.plan.shard,
                  .must_stop = context_.must_stop,
                  .seed = mix(mix(context_.pipeline.options().seed, stream), state.slices),
                  .number = state.slices++,
                  .builder = engine.builder.branch(),
                  .policy = state.policy,
                  .pool = shared->pool(),
                  .has_stopped = state.has_stopped};
  if (!slice.is_first()) return slice;

  for (const SavedFailure* saved : context_.corpus.failures_to_run_on(target_.subject)) {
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
    state.has_run = true;
    state.has_stopped |= slice.has_stopped;
    engine.dead_workers += slice.dead_workers;
    const bool has_news = !slice.builder.findings().empty();
    engine.builder.absorb(std::move(slice.builder));
    if (has_news) save_failures();
    context_.pipeline.update(task_, results_so_far());
  }
  pools_[kernel]->absorb(slice.pool);
}

// At once, since the run may be killed.
void FuzzTarget::save_failures() {
  for (const Result& result : results_so_far()) {
    for (const Finding& finding : result.findings) {
      if (!finding.fails()) continue;
      case_files_.emplace(finding.kind, context_.corpus.keep_failure(finding.example.value()));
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
  if (!std::ranges::all_of(engine.kernels, &KernelState::has_run)) builder.give_up(too_little_time);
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

std::vector<Result> FuzzTarget::results_so_far() const {
  return held_to_expectation(
      pipeline::concluded(context_.pipeline, target_, result_of(engines_[0]),
                          [&](std::size_t model) { return result_of(engines_[1 + model]); }),
      target_);
}

void FuzzTarget::settle() {
  const std::scoped_lock lock(mutex_);
  std::vector<Result> found = results_so_far();
  for (const SavedFailure* saved : context_.corpus.failures_of(target_.subject)) {
    if (saved->example.arch != target_.arch) continue;
    results::doubt_unless_fixed(found, saved->example, saved->file, target_,
                                context_.pipeline.options().strictness);
  }
  for (Result& result : found) {
    for (const std::optional<SharedPool>& shared : pools_) {
      if (shared && result.engine == Engine::sim) shared->pool().count_into(result.coverage);
    }
  }
  context_.pipeline.report().settle(task_.slot, std::move(found));
}

}  // namespace atomcheck::fuzz
