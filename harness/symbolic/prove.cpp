#include "symbolic/prove.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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

Proof argue_with_lock(Code& code, Claim claim, Solver& solver, const Lock& lock) {
  if (!depends_on_target_alone(claim, solver, lock)) {
    return all_open(claim.semantics, "two calls on one cell may choose different locks");
  }
  claim.is_locked = true;
  Survey survey;
  Proof proof = argue(code, claim, solver, &lock, survey);
  std::optional<ir::Label> hazard;
  if (code.program.target < 70) {
    // Any branch may hold up the lane whose turn it is.
    hazard = lock.dispenser && !survey.lock_attempts.empty()
                 ? *survey.lock_attempts.begin()
                 : lock_step_hazard(code.program, survey);
  }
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

// Adds the proof of another case.
void add_case(Proof& whole, Proof part) {
  if (!part.is_complete()) {
    whole = std::move(part);
    return;
  }
  for (Caveat& caveat : part.caveats) {
    if (std::ranges::count(whole.caveats, caveat.kind, &Caveat::kind) == 0)
      whole.caveats.push_back(std::move(caveat));
  }
  for (const std::string& assumption : part.assumptions) add_assumption(whole, assumption);
}

// `lanes` is as for make_claim. The spreads share their terms, and with them most of their queries.
Proof prove_for(Code& code, const Setting& setting, const Limits& limits, unsigned lanes,
                const std::vector<Spread>& spreads = {{}}, Target kind = Target::cell) try {
  Terms terms;
  Claim claim = make_claim(terms, code.program, setting, lanes, kind);
  const unsigned cells = cells_in_target(claim);
  Solver solver(claim.layout, limits.solver_steps, spreads.size() * cells * cells);
  if (const std::string problem = add_step(claim, solver); !problem.empty())
    return all_open(setting.semantics, problem);
  Survey survey;
  Proof proof = argue(code, spread_over(claim, spreads.front()), solver, nullptr, survey);
  const std::optional<Lock>& lock = survey.lock ? survey.lock : survey.ticket_lock;
  if (!proof.is_complete() && lock && !claim.is_of_a_warp())
    return argue_with_lock(code, claim, solver, *lock);
  for (const Spread& spread : std::span(spreads).subspan(1)) {
    if (proof.is_complete())
      add_case(proof, argue(code, spread_over(claim, spread), solver, nullptr, survey));
  }
  for (const std::string& assumption : survey.assumptions) add_assumption(proof, assumption);
  return proof;
} catch (const EffortSpent&) {
  return all_open(setting.semantics, "the solver reached its limit");
}

Proof prove_for_lanes(Code& code, Setting setting, const Limits& limits, unsigned lanes) {
  Semantics& semantics = setting.semantics;
  const bool is_half = semantics.format == Format::f16 || semantics.format == Format::bf16;
  // The only native add for such cells is that of a whole word.
  if (!is_half || !is_sum(semantics.op) || semantics.returns != Returns::none || setting.sees_array)
    return prove_for(code, setting, limits, lanes, spreads_of(lanes));

  Proof proof = prove_for(code, setting, limits, lanes, spreads_of(lanes), Target::lone_half);
  if (!proof.is_complete()) return proof;
  semantics.format = semantics.format == Format::f16 ? Format::f16x2 : Format::bf16x2;
  Proof of_word = prove_for(code, setting, limits, lanes, spreads_over_halves(lanes), Target::word);
  // Its values are no calls of the subject.
  for (Conclusion& conclusion : of_word.conclusions) conclusion.witness.reset();
  for (Caveat& caveat : of_word.caveats) caveat.witness.reset();
  add_case(proof, std::move(of_word));
  return proof;
}

Proof prove_for_some_lanes(Code& code, Setting setting, const Limits& limits) {
  Proof whole = prove_for(code, setting, limits, 1);
  if (whole.nan) setting.semantics.nan = whole.nan;
  for (unsigned lanes = 2; lanes <= limits.lanes && whole.is_complete(); ++lanes) {
    add_case(whole, prove_for_lanes(code, setting, limits, lanes));
    if (!whole.is_complete()) return whole;
  }
  add_assumption(whole, "lanes that call together all have their cells in one memory space");
  whole.limit =
      fmt::format("proved for up to {} {}", limits.lanes, limits.lanes == 1 ? "lane" : "lanes");
  return whole;
}

// An induction starts afresh for each part of a vector, on each path through those before it. As a
// warp of one lane, the call forgets a part once that is done; but it then gives few leads.
Proof prove_alone(Code& code, const Setting& setting, const Limits& limits) {
  if (lanes_of(setting.semantics.format) > 1 && setting.semantics.order == Order::relaxed &&
      !code.has_collective_after(0)) {
    Proof by_states = prove_for(code, setting, limits, 1);
    if (by_states.is_complete() && std::ranges::all_of(by_states.caveats, [](const Caveat& it) {
          return it.kind == Kind::needs_padding;
        }))
      return by_states;
  }
  return prove_for(code, setting, limits, 0);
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
  Code code(program);
  const bool is_collective = semantics.collective == Collective::warp;
  if (!is_collective && (limits.lanes == 0 || !code.has_collective_after(0)))
    return prove_alone(code, setting, limits);
  if (semantics.order == Order::seq_cst)
    return all_open(semantics, "seq_cst is proved only for a call that is on its own");
  if (is_collective) return prove_for(code, setting, limits, warp_size);
  return prove_for_some_lanes(code, setting, limits);
}

}  // namespace atomcheck::symbolic
