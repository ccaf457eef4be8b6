#include "symbolic/prove.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/flow.h"
#include "model/case.h"
#include "symbolic/argument.h"
#include "symbolic/formula.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
namespace {

void add_assumption(Proof& proof, const std::string& assumption) {
  if (std::ranges::count(proof.assumptions, assumption) == 0)
    proof.assumptions.push_back(assumption);
}

Proof argue_with_lock(const ir::Program& program, Claim claim, Solver& solver, const Lock& lock) {
  if (!depends_on_target_alone(claim, solver, lock.address)) {
    return all_open(claim.semantics, "two calls on one cell may choose different locks");
  }
  claim.is_locked = true;
  Survey survey;
  Proof proof = argue(program, claim, solver, &lock, survey);
  const std::optional<ir::Label> hazard =
      program.target < 70 ? lock_step_hazard(program, survey) : std::nullopt;
  if (hazard && proof.on(Obligation::progress).result.status == ProofStatus::proved) {
    proof.conclusions[static_cast<std::size_t>(Obligation::progress)] = {
        {Obligation::progress, ProofStatus::open,
         "in lock step, the lane that holds the lock may wait for lanes that spin on it"},
        hazard};
  }
  for (const std::string& assumption : survey.assumptions) add_assumption(proof, assumption);
  add_assumption(
      proof, "the lock is free at the launch, and nothing but these calls touches it or the cell");
  if (claim.semantics.scope == Scope::system)
    add_assumption(proof,
                   "all GPUs share one copy of the lock, which a __device__ variable is not");
  proof.limit =
      "proved free of deadlock under fair scheduling; it takes a lock, so it is not lock-free";
  return proof;
}

Proof prove_for(const ir::Program& program, const Setting& setting, const Limits& limits,
                const std::vector<unsigned>& cells) try {
  Terms terms;
  Claim claim = make_claim(terms, program, setting, cells);
  Solver solver(claim.layout, limits.solver_steps, cells_in_target(claim));
  if (const std::string problem = add_step(claim, solver); !problem.empty())
    return all_open(setting.semantics, problem);
  Survey survey;
  Proof proof = argue(program, claim, solver, nullptr, survey);
  if (!proof.is_complete() && survey.lock && !claim.is_of_a_warp())
    return argue_with_lock(program, claim, solver, *survey.lock);
  for (const std::string& assumption : survey.assumptions) add_assumption(proof, assumption);
  return proof;
} catch (const EffortSpent&) {
  return all_open(setting.semantics, "the solver reached its limit");
}

// Adds the proof of another case. False once the whole is no proof.
bool add_case(Proof& whole, Proof part) {
  if (!part.is_complete()) {
    whole = std::move(part);
    return false;
  }
  for (Caveat& caveat : part.caveats) {
    if (std::ranges::count(whole.caveats, caveat.kind, &Caveat::kind) == 0)
      whole.caveats.push_back(std::move(caveat));
  }
  for (const std::string& assumption : part.assumptions) add_assumption(whole, assumption);
  return true;
}

// The ways to spread one more lane over the cells. Those other than the target count up from 1.
std::vector<std::vector<unsigned>> with_one_more_lane(
    const std::vector<std::vector<unsigned>>& spreads) {
  std::vector<std::vector<unsigned>> longer;
  for (const std::vector<unsigned>& spread : spreads) {
    for (unsigned cell = 0; cell <= std::ranges::max(spread) + 1; ++cell)
      longer.emplace_back(spread).push_back(cell);
  }
  return longer;
}

// Each cell is proved on its own: any of the lanes are on it, and the others on any other cells.
Proof prove_for_some_lanes(const ir::Program& program, Setting setting, const Limits& limits) {
  Proof whole = prove_for(program, setting, limits, {0});
  if (whole.nan) setting.semantics.nan = whole.nan;
  std::vector<std::vector<unsigned>> spreads{{0}, {1}};
  for (unsigned lanes = 2; lanes <= limits.lanes && whole.is_complete(); ++lanes) {
    spreads = with_one_more_lane(spreads);
    for (const std::vector<unsigned>& cells : spreads) {
      if (std::ranges::count(cells, 0) > 0 &&
          !add_case(whole, prove_for(program, setting, limits, cells)))
        return whole;
    }
  }
  add_assumption(whole, "lanes that call together all have their cells in one memory space");
  whole.limit =
      fmt::format("proved for up to {} {}", limits.lanes, limits.lanes == 1 ? "lane" : "lanes");
  return whole;
}

bool has_collectives(const ir::Program& program) {
  return std::ranges::any_of(program.code, [](const ir::Instruction& instruction) {
    return std::holds_alternative<ir::WarpCollective>(instruction.action);
  });
}

}  // namespace

bool Proof::is_complete() const {
  return std::all_of(conclusions.begin(), conclusions.end(), [](const Conclusion& conclusion) {
    return conclusion.result.status == ProofStatus::proved;
  });
}

Proof prove(const ir::Program& program, const Setting& setting, const Limits& limits) {
  const Semantics& semantics = setting.semantics;
  if (semantics.collective == Collective::block)
    return all_open(semantics, "it is called by a whole block together");
  if (semantics.op == Op::complex_mul ||
      (semantics.op == Op::div && is_wide_integer(semantics.format))) {
    return all_open(semantics, "the prover has no specification of this op on this format");
  }
  const bool is_collective = semantics.collective == Collective::warp;
  if (!is_collective && (limits.lanes == 0 || !has_collectives(program)))
    return prove_for(program, setting, limits, {});
  if (semantics.order != Order::relaxed)
    return all_open(semantics, "a memory order is proved only for a call that is on its own");
  if (is_collective)
    return prove_for(program, setting, limits, std::vector<unsigned>(warp_size, 0));
  return prove_for_some_lanes(program, setting, limits);
}

}  // namespace atomcheck::symbolic
