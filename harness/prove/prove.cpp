#include "prove/prove.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "model/names.h"
#include "pipeline/engines.h"
#include "prove/proof_cache.h"
#include "prove/search.h"
#include "prove/status.h"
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
    case Kind::reassociates: return "it combines operands first, so it may round differently";
    case Kind::stray_bits: return "its result is right only once it is cast to the cell's type";
    default: return "it may turn a neighbour's -0 into +0, or its NaN into another";
  }
}

// A caveat needs a case only if that will be saved, or will fail the result.
bool needs_search(const Attempt& attempt, const Subject& subject,
                  const pipeline::Options& options) {
  return !attempt.is_complete() || std::ranges::any_of(attempt.caveats(), [&](Kind caveat) {
    return options.save_caveats ||
           results::severity_of(caveat, subject, options.strictness) == Severity::fault;
  });
}

// A short simulation comes first, since it refutes most wrong code far sooner than the solver does.
Attempt attempt_proof(const pipeline::Task& task, const pipeline::Options& options,
                      ProofCache& cache) {
  const engine::Target& target = task.target;
  Attempt attempt{engine::blank_result(target, Engine::prover, std::string(prover_name))};
  if (!target.probe.error.empty()) return attempt;
  if (target.subject.scenario) {
    attempt.result.reason = "a scenario cannot be proved; use check";
    return attempt;
  }
  results::ResultBuilder builder(attempt.result);
  std::deque<engine::Simulation> simulations;
  std::vector<symbolic::Proof> proofs;
  pipeline::run_into(builder, [&] {
    for (const probe::Kernel& kernel : target.probe.kernels) {
      refute_quickly(simulations.emplace_back(target, kernel), options.seed, builder);
    }
    for (const probe::Kernel& kernel : target.probe.single_calls) {
      proofs.push_back(builder.has_fault() ? not_attempted(target.probe.semantics)
                                           : cache.proof_of(task, kernel));
    }
    attempt.proofs = std::move(proofs);
    if (builder.has_fault() || !needs_search(attempt, target.subject, options)) return;
    for (std::size_t index = 0; index < attempt.proofs.size(); ++index) {
      search_for_faults(simulations[index], attempt.proofs[index], options.seed, builder,
                        attempt.explored);
    }
  });
  attempt.result = std::move(builder).close();
  attempt.result.coverage.classes.clear();
  return attempt;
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
    for (const symbolic::Proof& proof : attempt.proofs) {
      if (attempt.is_complete() && !proof.limit.empty()) result.proof_limit = proof.limit;
    }
    add_assumptions(attempt);
    result.obligations = statuses_of(attempt.proofs, results::kinds_of(result));
    result.reason = why_unsettled(attempt);
  }
  results::conclude(result, subject, options.strictness);
  if (result.verdict == Verdict::fail) result.reason.clear();
  results::hold_to_expectation(result, target);
  return std::move(result);
}

}  // namespace

Report prove_all(std::span<const Subject> subjects, const pipeline::Options& options) {
  pipeline::Pipeline pipeline(options, Engine::prover, std::string(prover_name));
  return pipeline.run([&] {
    pipeline.add(subjects);
    pipeline.report().edit([&](Report& report) { report.seed = options.seed; });
    ProofCache cache({.lanes = options.lanes});
    pipeline.compile_and_run(probe::Purpose::proof, "proving", [&](const pipeline::Task& task) {
      pipeline.settle(task, {finish(attempt_proof(task, options, cache), task.target, options)});
    });
  });
}

}  // namespace atomcheck::prove
