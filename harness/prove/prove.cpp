#include "prove/prove.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/progress.h"
#include "model/names.h"
#include "prove/search.h"
#include "prove/status.h"
#include "ptx/module.h"
#include "results/save.h"
#include "results/verdict.h"
#include "support/parallel.h"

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
                     const engine::Options& options) {
  return !attempt.is_complete() || std::ranges::any_of(attempt.caveats(), [&](Kind caveat) {
    return options.save_caveats ||
           results::severity_of(caveat, subject, options) == Severity::fault;
  });
}

// `target` is the same subject, compiled for a campaign.
void simulate(Attempt& attempt, const engine::Target& target, const engine::Options& options) {
  if (!target.probe.error.empty()) {
    attempt.result = engine::blank_result(target, Engine::prover, std::string(prover_name));
    attempt.proofs.clear();
    return;
  }
  results::ResultBuilder builder(std::move(attempt.result));
  for (std::size_t index = 0; index < attempt.proofs.size(); ++index) {
    engine::Simulation simulation(target, target.probe.kernels[index]);
    search_for_faults(simulation, attempt.proofs[index], options.seed, builder, attempt.explored);
  }
  attempt.result = std::move(builder).close();
  attempt.result.coverage.classes.clear();
}

void add_unshown_caveats(Attempt& attempt, const Subject& subject, const engine::Options& options) {
  Result& result = attempt.result;
  for (const Kind caveat : attempt.caveats()) {
    if (results::kinds_of(result).contains(caveat)) continue;
    if (results::severity_of(caveat, subject, options) == Severity::caveat) {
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

Result finish(Attempt attempt, const Subject& subject, const engine::Options& options) {
  Result& result = attempt.result;
  if (!attempt.proofs.empty()) {
    if (attempt.is_complete()) add_unshown_caveats(attempt, subject, options);
    add_assumptions(attempt);
    result.obligations = statuses_of(attempt.proofs, results::kinds_of(result));
    result.reason = why_unsettled(attempt);
  }
  results::conclude(result, subject, options);
  if (result.verdict == Verdict::fail) result.reason.clear();
  results::hold_to_expectation(result, subject);
  return std::move(result);
}

void simulate_where_needed(std::vector<Attempt>& attempts, std::span<const probe::Request> requests,
                           const compile::Compiler& compiler, const engine::Options& options) {
  std::vector<Attempt*> unsettled;
  std::vector<probe::Request> wanted;
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    if (!needs_simulator(attempts[index], requests[index].subject, options)) continue;
    unsettled.push_back(&attempts[index]);
    wanted.push_back(requests[index]);
  }
  if (wanted.empty()) return;
  const std::vector<engine::Target> targets =
      engine::targets_of(wanted, compiler.compile(wanted, probe::Purpose::campaign));
  engine::Progress progress(options, "simulating", targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    simulate(*unsettled[index], targets[index], options);
    progress.advance(1);
  });
}

}  // namespace

Report prove_all(std::span<const Subject> subjects, const engine::Options& options) {
  Report report;
  const compile::Compiler compiler = engine::make_compiler(options);
  const std::vector<probe::Request> requests =
      engine::requests_for(subjects, options, compiler, report);
  const std::vector<engine::Target> targets =
      engine::targets_of(requests, compiler.compile(requests, probe::Purpose::proof));

  std::vector<Attempt> attempts(targets.size());
  engine::Progress progress(options, "proving", targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    attempts[index] = attempt_proof(targets[index]);
    progress.advance(1);
  });
  simulate_where_needed(attempts, requests, compiler, options);

  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (attempts[index].result.cases != 0) report.seed = options.seed;
    report.results.push_back(finish(std::move(attempts[index]), targets[index].subject, options));
  }
  results::save_cases(report, options);
  return report;
}

}  // namespace atomcheck::prove
