#include "prove/prove.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"
#include "pipeline/engines.h"
#include "pipeline/progress.h"
#include "prove/search.h"
#include "prove/status.h"
#include "ptx/module.h"
#include "results/verdict.h"

namespace atomcheck::prove {
namespace {

constexpr std::string_view prover_name = "prover";

// One target on its way to a result.
struct Attempt {
  Result result;
  std::vector<symbolic::Proof> proofs;  // one for each kernel; none if there is no code to prove
  Explored explored;

  bool is_complete() const { return std::ranges::all_of(proofs, &symbolic::Proof::is_complete); }

  std::vector<Kind> caveats() const {
    std::vector<Kind> kinds;
    for (const symbolic::Proof& proof : proofs) {
      for (const symbolic::Caveat& caveat : proof.caveats) {
        if (std::ranges::count(kinds, caveat.kind) == 0) kinds.push_back(caveat.kind);
      }
    }
    return kinds;
  }
};

std::string meaning_of(Kind caveat) {
  switch (caveat) {
    case Kind::needs_padding:
      return "its cell's aligned 32-bit word may cross the allocation's end";
    case Kind::flushes_subnormals: return "it is right if subnormals count as zero";
    case Kind::zero_sign: return "it is right but for the sign of a zero";
    case Kind::nan_order: return "it neither always ignores NaN nor always propagates it";
    case Kind::stale_read: return "it may return after a plain load, whose value may be stale";
    default: return "it may turn a neighbour's -0 into +0, or its NaN into another";
  }
}

symbolic::Proof prove_kernel(const engine::Target& target, const probe::Kernel& kernel) {
  const ir::Program program = ptx::Module(kernel.ptx).lower(kernel.entry);
  symbolic::Proof proof = symbolic::prove(program, kernel.space, target.probe.semantics);
  for (symbolic::Conclusion& conclusion : proof.conclusions) {
    if (!conclusion.instruction) continue;
    const ir::Origin& origin = program.origins[program.code[*conclusion.instruction].origin];
    const std::string source = probe::source_of(target.probe, origin);
    if (!source.empty()) conclusion.result.reason += fmt::format(" (at {})", source);
  }
  return proof;
}

Attempt attempt_proof(const engine::Target& target) {
  Attempt attempt{engine::blank_result(target, Engine::prover, std::string(prover_name))};
  try {
    for (const probe::Kernel& kernel : target.probe.kernels) {
      attempt.proofs.push_back(prove_kernel(target, kernel));
    }
  } catch (const ptx::SyntaxError& error) {
    attempt.proofs.clear();
    attempt.result.reason = fmt::format("its PTX cannot be read: {}", error.what());
  }
  return attempt;
}

// A caveat needs a case only if that will be saved, or will fail the result.
bool needs_simulator(const Attempt& attempt, const Subject& subject,
                     const pipeline::Options& options) {
  return !attempt.is_complete() || std::ranges::any_of(attempt.caveats(), [&](Kind caveat) {
    return options.save_caveats ||
           results::severity_of(caveat, subject, options.strictness) == Severity::fault;
  });
}

// `target` is the same subject, compiled for a campaign.
void simulate(Attempt& attempt, const engine::Target& target, const pipeline::Options& options) {
  if (!target.probe.error.empty()) {
    attempt.result = engine::blank_result(target, Engine::prover, std::string(prover_name));
    attempt.proofs.clear();
    return;
  }
  results::ResultBuilder builder(std::move(attempt.result));
  pipeline::run_into(builder, [&] {
    for (std::size_t index = 0; index < attempt.proofs.size(); ++index) {
      engine::Simulation simulation(target, target.probe.kernels[index]);
      search_for_faults(simulation, attempt.proofs[index], options.seed, builder, attempt.explored);
    }
  });
  attempt.result = std::move(builder).close();
  attempt.result.coverage.classes.clear();
}

void add_unshown_caveats(Attempt& attempt, const Subject& subject,
                         const pipeline::Options& options) {
  Result& result = attempt.result;
  for (const Kind caveat : attempt.caveats()) {
    if (results::kinds_of(result).contains(caveat)) continue;
    if (results::severity_of(caveat, subject, options.strictness) == Severity::caveat) {
      result.findings.push_back({.kind = caveat, .message = meaning_of(caveat)});
    } else {
      result.reason =
          fmt::format("proved only modulo {}, which the simulator could not show", name_of(caveat));
    }
  }
}

void add_assumptions(Attempt& attempt) {
  std::vector<std::string>& all = attempt.result.assumptions;
  for (const symbolic::Proof& proof : attempt.proofs) {
    for (const std::string& assumption : proof.assumptions) {
      if (std::ranges::count(all, assumption) == 0) all.push_back(assumption);
    }
  }
}

// An obligation that is not proved keeps the result from passing, even if its fault is allowed.
std::string why_unsettled(const Attempt& attempt) {
  const Result& result = attempt.result;
  const auto first = [&](ProofStatus status) {
    return std::ranges::find(result.obligations, status, &ObligationResult::status);
  };
  if (first(ProofStatus::refuted) != result.obligations.end()) {
    return "not proved: " + first(ProofStatus::refuted)->reason;
  }
  if (first(ProofStatus::open) == result.obligations.end()) return result.reason;
  return fmt::format("not proved: {}; {}", first(ProofStatus::open)->reason,
                     result.reason.empty() ? attempt.explored.describe() : result.reason);
}

Result finish(Attempt attempt, const engine::Target& target, const pipeline::Options& options) {
  const Subject& subject = target.subject;
  Result& result = attempt.result;
  if (!attempt.proofs.empty()) {
    if (attempt.is_complete()) add_unshown_caveats(attempt, subject, options);
    add_assumptions(attempt);
    result.obligations = statuses_of(attempt.proofs, results::kinds_of(result));
    result.reason = why_unsettled(attempt);
  }
  results::conclude(result, subject, options.strictness);
  if (result.verdict == Verdict::fail) result.reason.clear();
  results::hold_to_expectation(result, target);
  return std::move(result);
}

// An attempt that waits for its subject to be compiled for the simulator.
struct Unsettled {
  const pipeline::Task* task;
  Attempt attempt;
};

void simulate_and_settle(pipeline::Pipeline& pipeline, std::vector<Unsettled>& unsettled) {
  if (unsettled.empty()) return;
  const pipeline::Options& options = pipeline.options();
  pipeline.report().edit([&](Report& report) { report.seed = options.seed; });
  std::ranges::sort(unsettled, {}, [](const Unsettled& each) { return each.task->slot; });
  std::vector<probe::Request> requests;
  requests.reserve(unsettled.size());
  for (const Unsettled& each : unsettled) {
    requests.push_back({each.task->target.subject, each.task->target.arch});
  }
  pipeline::Progress progress(options, "simulating", requests.size());
  pipeline.compiler().compile_each(
      requests, probe::Purpose::campaign, pipeline.workers(),
      [&](std::size_t index, probe::Probe probe) {
        auto& [task, attempt] = unsettled[index];
        const engine::Target target{task->target.subject, task->target.arch, std::move(probe)};
        simulate(attempt, target, options);
        pipeline.settle(*task, {finish(std::move(attempt), target, options)});
        progress.advance(1);
      });
}

}  // namespace

Report prove_all(std::span<const Subject> subjects, const pipeline::Options& options) {
  pipeline::Pipeline pipeline(options, Engine::prover, std::string(prover_name));
  return pipeline.run([&] {
    pipeline.add(subjects);
    std::mutex mutex;
    std::vector<Unsettled> unsettled;
    pipeline.compile_and_run(probe::Purpose::proof, "proving", [&](const pipeline::Task& task) {
      Attempt attempt = attempt_proof(task.target);
      if (!needs_simulator(attempt, task.target.subject, options)) {
        return pipeline.settle(task, {finish(std::move(attempt), task.target, options)});
      }
      const std::scoped_lock lock(mutex);
      unsettled.push_back({&task, std::move(attempt)});
    });
    simulate_and_settle(pipeline, unsettled);
  });
}

}  // namespace atomcheck::prove
