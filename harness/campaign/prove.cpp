#include "campaign/prove.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/progress.h"
#include "campaign/prove_search.h"
#include "campaign/prove_standing.h"
#include "campaign/save.h"
#include "campaign/verdict.h"
#include "model/names.h"
#include "ptx/module.h"
#include "support/parallel.h"

namespace atomcheck::campaign {
namespace {

constexpr std::string_view prover_name = "prover";

// One target on its way to a result.
struct Attempt {
  Result result;
  std::vector<prove::Proof> proofs;  // one for each kernel; none if there is no code to prove
  Explored explored;

  bool is_complete() const { return std::ranges::all_of(proofs, &prove::Proof::is_complete); }

  std::vector<Kind> caveats() const {
    std::vector<Kind> kinds;
    for (const prove::Proof& proof : proofs) {
      for (const prove::Caveat& caveat : proof.caveats) {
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

prove::Proof prove_kernel(const Target& target, const subject::Kernel& kernel) {
  const ir::Program program = ptx::Module(kernel.ptx).lower(kernel.entry);
  prove::Proof proof = prove::prove(program, kernel.space, target.probe.semantics);
  for (prove::Conclusion& conclusion : proof.conclusions) {
    if (!conclusion.instruction) continue;
    const ir::Origin& origin = program.origins[program.code[*conclusion.instruction].origin];
    const std::string source = subject::source_of(target.probe, origin);
    if (!source.empty()) conclusion.result.reason += fmt::format(" (at {})", source);
  }
  return proof;
}

Attempt attempt_proof(const Target& target) {
  Attempt attempt{blank_result(target, Engine::prover, std::string(prover_name))};
  try {
    for (const subject::Kernel& kernel : target.probe.kernels) {
      attempt.proofs.push_back(prove_kernel(target, kernel));
    }
  } catch (const ptx::SyntaxError& error) {
    attempt.proofs.clear();
    attempt.result.reason = fmt::format("its PTX cannot be read: {}", error.what());
  }
  return attempt;
}

// A caveat needs a case only if that will be saved, or will fail the result.
bool needs_simulator(const Attempt& attempt, const Subject& subject, const Options& options) {
  return !attempt.is_complete() || std::ranges::any_of(attempt.caveats(), [&](Kind caveat) {
    return options.save_caveats || severity_of(caveat, subject, options) == Severity::fault;
  });
}

// `target` is the same subject, compiled for a campaign.
void simulate(Attempt& attempt, const Target& target, const Options& options) {
  if (!target.probe.error.empty()) {
    attempt.result = blank_result(target, Engine::prover, std::string(prover_name));
    attempt.proofs.clear();
    return;
  }
  Ledger ledger(std::move(attempt.result));
  for (std::size_t index = 0; index < attempt.proofs.size(); ++index) {
    Simulation simulation(target, target.probe.kernels[index]);
    search_for_faults(simulation, attempt.proofs[index], options.seed, ledger, attempt.explored);
  }
  attempt.result = std::move(ledger).close();
  attempt.result.coverage.classes.clear();
}

void add_unshown_caveats(Attempt& attempt, const Subject& subject, const Options& options) {
  Result& result = attempt.result;
  for (const Kind caveat : attempt.caveats()) {
    if (kinds_of(result).contains(caveat)) continue;
    if (severity_of(caveat, subject, options) == Severity::caveat) {
      result.findings.push_back({.kind = caveat, .message = meaning_of(caveat)});
    } else {
      result.reason =
          fmt::format("proved only modulo {}, which the simulator could not show", name_of(caveat));
    }
  }
}

void add_assumptions(Attempt& attempt) {
  std::vector<std::string>& all = attempt.result.assumptions;
  for (const prove::Proof& proof : attempt.proofs) {
    for (const std::string& assumption : proof.assumptions) {
      if (std::ranges::count(all, assumption) == 0) all.push_back(assumption);
    }
  }
}

// An obligation that is not proved keeps the result from passing, even if its fault is allowed.
std::string why_unsettled(const Attempt& attempt) {
  const Result& result = attempt.result;
  const auto first = [&](Standing standing) {
    return std::ranges::find(result.obligations, standing, &ObligationResult::standing);
  };
  if (first(Standing::refuted) != result.obligations.end()) {
    return "not proved: " + first(Standing::refuted)->reason;
  }
  if (first(Standing::open) == result.obligations.end()) return result.reason;
  return fmt::format("not proved: {}; {}", first(Standing::open)->reason,
                     result.reason.empty() ? attempt.explored.describe() : result.reason);
}

Result finish(Attempt attempt, const Subject& subject, const Options& options) {
  Result& result = attempt.result;
  if (!attempt.proofs.empty()) {
    if (attempt.is_complete()) add_unshown_caveats(attempt, subject, options);
    add_assumptions(attempt);
    result.obligations = standings_of(attempt.proofs, kinds_of(result));
    result.reason = why_unsettled(attempt);
  }
  conclude(result, subject, options);
  if (result.verdict == Verdict::fail) result.reason.clear();
  hold_to_expectation(result, subject);
  return std::move(result);
}

void simulate_where_needed(std::vector<Attempt>& attempts,
                           std::span<const subject::Request> requests,
                           const subject::Compiler& compiler, const Options& options) {
  std::vector<Attempt*> unsettled;
  std::vector<subject::Request> wanted;
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    if (!needs_simulator(attempts[index], requests[index].subject, options)) continue;
    unsettled.push_back(&attempts[index]);
    wanted.push_back(requests[index]);
  }
  if (wanted.empty()) return;
  const std::vector<Target> targets =
      targets_of(wanted, compiler.compile(wanted, subject::Purpose::campaign));
  Progress progress(options, "simulating", targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    simulate(*unsettled[index], targets[index], options);
    progress.advance(1);
  });
}

}  // namespace

Report prove_all(std::span<const Subject> subjects, const Options& options) {
  Report report;
  const subject::Compiler compiler = make_compiler(options);
  const std::vector<subject::Request> requests = requests_for(subjects, options, compiler, report);
  const std::vector<Target> targets =
      targets_of(requests, compiler.compile(requests, subject::Purpose::proof));

  std::vector<Attempt> attempts(targets.size());
  Progress progress(options, "proving", targets.size());
  parallel_for(targets.size(), options.jobs, [&](std::size_t index) {
    attempts[index] = attempt_proof(targets[index]);
    progress.advance(1);
  });
  simulate_where_needed(attempts, requests, compiler, options);

  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (attempts[index].result.cases != 0) report.seed = options.seed;
    report.results.push_back(finish(std::move(attempts[index]), targets[index].subject, options));
  }
  save_cases(report, options);
  return report;
}

}  // namespace atomcheck::campaign
