#include "check/exhaustive.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/sweep.h"
#include "generate/cases.h"
#include "model/names.h"
#include "ptx/module.h"
#include "results/verdict.h"
#include "support/error.h"

namespace atomcheck::check {
namespace {

bool is_exhaustible(const Subject& subject, unsigned bytes) {
  return bytes_of(subject.semantics.format) == bytes &&
         subject.semantics.collective == Collective::none && subject.block_size == 0;
}

// A target that is to be swept, its result on the GPU, and where its sweeps stand among all.
struct Swept {
  const engine::Target* target;
  const pipeline::EngineResults* outcome;
  Result* result;
  std::size_t first_sweep = 0;
};

// Runs the suspects as ordinary cases, which judges, shrinks and explains them.
void add_findings(const Swept& swept, std::span<const Sweep> sweeps, const engine::Options& options,
                  engine::GpuPool& gpus) {
  const auto examine_suspects = [&](const pipeline::KernelRun& kernel) {
    const generate::Domain& domain = kernel.runner.domain();
    kernel.triager.learn(generate::special_solos(domain, options.seed));
    kernel.triager.run(std::ranges::find(sweeps, domain.space, &Sweep::space)->suspects,
                       options.seed);
  };
  Result again =
      pipeline::run_on_engines(*swept.target, options, gpus, examine_suspects).results.back();
  Result& result = *swept.result;
  for (Finding& finding : again.findings) {
    if (!results::kinds_of(result).contains(finding.kind))
      result.findings.push_back(std::move(finding));
  }
  result.reason = again.reason;
}

void settle(const Swept& swept, std::span<const Sweep> sweeps, const engine::Options& options,
            engine::GpuPool& gpus, Report& report) {
  Result& result = *swept.result;
  if (std::ranges::any_of(sweeps, [](const Sweep& sweep) { return !sweep.suspects.empty(); })) {
    add_findings(swept, sweeps, options, gpus);
  }
  const bool has_fault = results::shows_fault(result);
  for (const Sweep& sweep : sweeps) {
    result.operations += sweep.calls;
    if (has_fault) continue;
    if (sweep.saw_fault) result.reason = "the sweep saw a wrong value that does not recur alone";
    if (!sweep.problem.empty()) result.reason = sweep.problem;
  }
  results::conclude(result, swept.target->subject, options);
  if (has_fault || !result.reason.empty()) return;
  report.notes.push_back(fmt::format("{} on {} ran on all 2^32 pairs, at both offsets",
                                     result.subject, name_of(result.arch)));
}

void sweep_together(std::span<Swept> targets, const compile::Compiler& compiler,
                    const engine::Options& options, engine::GpuPool& gpus, Report& report) {
  std::vector<probe::Request> requests;
  for (const Swept& swept : targets)
    requests.push_back({swept.target->subject, swept.target->arch});
  const std::vector<probe::Probe> probes = compiler.compile(requests, probe::Purpose::sweep);

  std::vector<Sweep> sweeps;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (!probes[index].error.empty()) throw UserError(probes[index].error);
    targets[index].first_sweep = sweeps.size();
    for (const probe::Kernel& kernel : probes[index].kernels) {
      sweeps.push_back({.kernel = {kernel.entry, ptx::Module(kernel.ptx).with_deadline().text},
                        .space = kernel.space,
                        .learned = targets[index].outcome->learned.at(kernel.space)});
    }
  }
  engine::Progress progress(options, "sweeping", all_sweep_operands);
  run_sweeps(probes[0].semantics, sweeps, gpus, options.jobs, progress);
  for (const Swept& swept : targets) {
    const std::size_t count = swept.target->probe.kernels.size();
    settle(swept, std::span(sweeps).subspan(swept.first_sweep, count), options, gpus, report);
  }
}

}  // namespace

void require_exhaustible(std::span<const Subject> subjects, const engine::GpuPool& gpus,
                         Report& report) {
  std::vector<std::string> others;
  for (const Subject& subject : subjects) {
    if (is_exhaustible(subject, 2) && !gpus.present()) {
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
  report.notes.push_back(
      fmt::format("{}, so {} and {} more are only sampled", limit, others[0], others.size() - 1));
}

void run_all_byte_pairs(const pipeline::KernelRun& kernel, std::uint64_t seed) {
  if (!kernel.is_reported || !is_exhaustible(kernel.simulation.target().subject, 1)) return;
  for (Bits old = 0; old < 256 && !kernel.builder.is_inconclusive(); ++old) {
    kernel.triager.run(generate::byte_solos(kernel.runner.domain(), old, seed), seed);
  }
}

void sweep_targets(std::span<const engine::Target> targets,
                   std::span<pipeline::EngineResults> outcomes, const compile::Compiler& compiler,
                   const engine::Options& options, engine::GpuPool& gpus, Report& report) {
  std::vector<Swept> swept;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    Result& result = outcomes[index].results.back();
    if (!is_exhaustible(targets[index].subject, 2) || result.verdict != Verdict::pass) continue;
    if (result.engine == Engine::gpu) {
      swept.push_back({&targets[index], &outcomes[index], &result});
    } else {
      result.verdict = Verdict::inconclusive;
      result.reason = "not swept: " + gpus.mismatch(result.arch);
    }
  }
  for (auto first = swept.begin(); first != swept.end();) {
    const Semantics semantics = first->target->probe.semantics;
    const auto last = std::stable_partition(first, swept.end(), [&](const Swept& other) {
      return other.target->probe.semantics == semantics;
    });
    sweep_together({first, last}, compiler, options, gpus, report);
    first = last;
  }
}

}  // namespace atomcheck::check
