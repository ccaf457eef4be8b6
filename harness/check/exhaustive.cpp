#include "check/exhaustive.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/sweep.h"
#include "generate/cases.h"
#include "launch/phases.h"
#include "model/names.h"
#include "ptx/module.h"
#include "results/verdict.h"
#include "support/error.h"

namespace atomcheck::check {
namespace {

bool is_exhaustible(const Subject& subject, unsigned bytes) {
  const Semantics& semantics = subject.semantics;
  return bytes_of(semantics.format) == bytes && semantics.fields.empty() &&
         semantics.operand.empty() && semantics.collective == Collective::none &&
         subject.block_size == 0;
}

using Swept = SweepQueue::Entry;

// Runs the suspects as ordinary cases, which judges, shrinks and explains them.
void add_findings(pipeline::Pipeline& pipeline, Swept& swept, std::span<const Sweep> sweeps) {
  const std::uint64_t seed = pipeline.options().seed;
  const auto examine_suspects = [&](const pipeline::KernelRun& kernel) {
    const generate::Domain& domain = kernel.runner.domain();
    kernel.triager.learn(generate::special_solos(domain, seed));
    kernel.triager.run(std::ranges::find(sweeps, domain.space, &Sweep::space)->suspects, seed);
  };
  Result again = pipeline::run_on_engines(pipeline, *swept.task, examine_suspects).results.back();
  Result& result = swept.outcome.results.back();
  for (Finding& finding : again.findings) {
    if (!results::kinds_of(result).contains(finding.kind))
      result.findings.push_back(std::move(finding));
  }
  result.reason = again.reason;
}

void settle_swept(pipeline::Pipeline& pipeline, Swept& swept, std::span<const Sweep> sweeps) {
  if (std::ranges::any_of(sweeps, [](const Sweep& sweep) { return !sweep.suspects.empty(); })) {
    add_findings(pipeline, swept, sweeps);
  }
  Result& result = swept.outcome.results.back();
  const bool has_fault = results::shows_fault(result);
  for (const Sweep& sweep : sweeps) {
    result.operations += sweep.calls;
    if (has_fault) continue;
    if (sweep.saw_fault) result.reason = "the sweep saw a wrong value that does not recur alone";
    if (!sweep.problem.empty()) result.reason = sweep.problem;
  }
  const engine::Target& target = swept.task->target;
  results::conclude(result, target.subject, pipeline.options().strictness);
  if (!has_fault && result.reason.empty()) {
    pipeline.note(fmt::format("{} on {} ran on all 2^32 pairs, at both offsets", result.subject,
                              name_of(result.arch)));
  }
  pipeline.settle(*swept.task, held_to_expectation(std::move(swept.outcome), target));
}

void sweep_together(pipeline::Pipeline& pipeline, std::span<Swept> targets) {
  std::vector<probe::Request> requests;
  for (const Swept& swept : targets)
    requests.push_back({swept.task->target.subject, swept.task->target.arch});
  const std::vector<probe::Probe> probes =
      pipeline.compiler().compile(requests, probe::Purpose::sweep);

  std::vector<Sweep> sweeps;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (!probes[index].error.empty()) throw UserError(probes[index].error);
    for (const probe::Kernel& kernel : probes[index].kernels) {
      sweeps.push_back({.kernel = {kernel.entry, ptx::Module(kernel.ptx).with_deadline().text},
                        .space = kernel.space,
                        .learned = targets[index].outcome.learned.at(kernel.space),
                        .phases = launch::phases_of(targets[index].task->target.subject)});
    }
  }
  pipeline::Progress progress(pipeline.options(), "sweeping", all_sweep_operands);
  run_sweeps(probes[0].semantics, sweeps, pipeline.gpus().cards().front(), pipeline.options().jobs,
             progress);
  std::span<const Sweep> left = sweeps;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const std::size_t count = probes[index].kernels.size();
    settle_swept(pipeline, targets[index], left.first(count));
    left = left.subspan(count);
  }
}

}  // namespace

void require_exhaustible(std::span<const Subject> subjects, pipeline::Pipeline& pipeline) {
  std::vector<std::string> others;
  for (const Subject& subject : subjects) {
    if (is_exhaustible(subject, 2) && pipeline.gpus().empty()) {
      throw UserError(
          fmt::format("--exhaustive needs a GPU for the 16-bit {}; without one, use "
                      "the prove command",
                      subject.name));
    }
    if (!is_exhaustible(subject, 1) && !is_exhaustible(subject, 2)) others.push_back(subject.name);
  }
  if (others.empty()) return;
  const std::string limit = "--exhaustive is for 8- and 16-bit subjects that one thread can call";
  if (others.size() == subjects.size())
    throw UserError(limit + "; for others, use the prove command");
  pipeline.note(
      fmt::format("{}, so {} and {} more are only sampled", limit, others[0], others.size() - 1));
}

void run_all_byte_pairs(const pipeline::KernelRun& kernel, std::uint64_t seed) {
  if (!kernel.is_reported || !is_exhaustible(kernel.simulation.target().subject, 1)) return;
  for (Bits old = 0; old < 256 && !kernel.builder.is_inconclusive(); ++old) {
    kernel.triager.run(generate::byte_solos(kernel.runner.domain(), old, seed), seed);
  }
}

bool SweepQueue::take(const pipeline::Task& task, pipeline::EngineResults& outcome) {
  Result& result = outcome.results.back();
  if (!is_exhaustible(task.target.subject, 2) || result.verdict != Verdict::pass) return false;
  if (result.engine != Engine::gpu) {
    result.verdict = Verdict::inconclusive;
    result.reason = "not swept: " + pipeline_.gpus().cards().front().mismatch(result.arch);
    return false;
  }
  const std::scoped_lock lock(mutex_);
  entries_.push_back({&task, std::move(outcome)});
  return true;
}

void SweepQueue::run() {
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return entry.task->slot; });
  for (auto first = entries_.begin(); first != entries_.end();) {
    const Semantics semantics = first->task->target.probe.semantics;
    const auto last = std::stable_partition(first, entries_.end(), [&](const Entry& other) {
      return other.task->target.probe.semantics == semantics;
    });
    sweep_together(pipeline_, {first, last});
    first = last;
  }
}

}  // namespace atomcheck::check
