#include "symbolic/argument.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/case.h"
#include "model/names.h"
#include "symbolic/commits.h"
#include "symbolic/induction.h"
#include "symbolic/reachability.h"
#include "symbolic/search.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned deepest_induction = 3;

constexpr auto breaches = std::to_array<const char*>({
    "a call changes its cell twice, or with a write that is not atomic for every caller",
    "a call leaves a wrong value in its cell",
    "a call returns a wrong value",
    "a call changes bytes beside its cell",
    "a call makes an access that is misaligned or out of bounds",
    "a call goes on retrying although no other thread is at work",
    "a call takes effect without the memory order that it claims",
});

struct Settlements : std::vector<Settlement> {  // by obligation
  bool is_in_parts = false;
  bool rests_on_earlier_value = false;

  bool holds(Obligation obligation) const {
    return at(static_cast<std::size_t>(obligation)).lead.answer == Answer::never;
  }
  Settlement& on(Obligation obligation) { return at(static_cast<std::size_t>(obligation)); }
};

std::size_t count_obligations(const Semantics& semantics) {
  return breaches.size() - (semantics.order == Order::relaxed ? 1 : 0);
}

std::vector<Kind> value_caveats(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  std::vector<Kind> caveats{Kind::stale_read};
  if (!is_float(semantics.format) || moves_bits(semantics.op)) return caveats;
  if (claim.is_of_a_warp() && is_arithmetic(semantics.op)) caveats.push_back(Kind::reassociates);
  caveats.insert(caveats.end(), {Kind::flushes_subnormals, Kind::zero_sign});
  return caveats;
}

// A min or max is held to the rule demanded; or else to either, and failing both to neither.
Settlement settle_value(Search& search, const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  const Breach breach = [&](const Path& path, const Policy& policy) {
    return claim.is_of_a_warp() ? breaks_commits(claim, path, policy, Heeding::values)
                                : breaks_value(claim, path, {policy});
  };
  std::vector<Kind> caveats = value_caveats(claim);
  Settlement first = search.settle(breach, {.nan = first_nan_rule(semantics)}, caveats);
  if (first.lead.answer == Answer::never || semantics.nan || !has_nan_rule(semantics)) return first;

  Settlement second = search.settle(breach, {.nan = NanRule::propagate}, caveats);
  if (second.lead.answer == Answer::never) return second;
  caveats.push_back(Kind::nan_order);
  return search.settle(breach, {}, caveats);
}

Settlement settle_return(Search& search, const Claim& claim, const Settlement& value,
                         bool by_earlier_value) {
  const auto breach = [&](const Path& path, const Policy& policy) {
    if (claim.semantics.returns == Returns::none) return claim.terms().constant(0);
    const Term broken = claim.is_of_a_warp()
                            ? breaks_commits(claim, path, policy, Heeding::results)
                            : breaks_return(claim, path, {policy, by_earlier_value},
                                            value.lead.answer == Answer::never);
    return policy.caveats.contains(Kind::stray_bits) ? broken
                                                     : broken | has_stray_bits(claim, path);
  };
  std::vector<Kind> caveats = value_caveats(claim);
  caveats.push_back(Kind::stray_bits);
  return search.settle(breach, value.policy, caveats);
}

// A call that looks twice may return the second value for the sake of the first.
void try_earlier_value(Search& search, const Claim& claim, Settlements& all) {
  if (all.holds(Obligation::return_value) || !stays_needless(claim) || claim.is_of_a_warp()) return;
  const Settlement again = settle_return(search, claim, all.on(Obligation::value), true);
  KindSet caveats = again.policy.caveats;
  caveats.erase(Kind::stale_read);
  caveats.erase(Kind::stray_bits);
  if (again.lead.answer != Answer::never || !caveats.empty()) return;
  all.on(Obligation::return_value) = again;
  all.rests_on_earlier_value = true;
}

void try_in_parts(Search& search, const Claim& claim, Settlements& all) {
  if ((all.holds(Obligation::atomicity) && all.holds(Obligation::value)) ||
      !may_act_in_parts(claim))
    return;
  const Lead lead = search.find(
      [&](const Path& path, const Policy&) {
        return writes_weakly(claim, path) | breaks_sum_of_parts(claim, path);
      },
      {});
  if (lead.answer != Answer::never) return;
  all.on(Obligation::atomicity) = all.on(Obligation::value) = {};
  all.is_in_parts = true;
}

Settlements settle_all(Search& search, const Claim& claim) {
  const Settlement value = settle_value(search, claim);
  const auto atomicity = [&](const Path& path, const Policy&) {
    return claim.is_of_a_warp() ? writes_weakly(claim, path) : breaks_atomicity(claim, path);
  };
  const auto neighbours = [&](const Path& path, const Policy& policy) {
    return breaks_neighbours(claim, path, policy);
  };
  const auto bounds = [&](const Path& path, const Policy& policy) {
    return breaks_bounds_or_alignment(claim, path, policy);
  };
  const auto progress = [&](const Path& path, const Policy&) {
    return breaks_progress(claim, path);
  };
  std::vector<Kind> neighbour_caveats;
  if (is_float(claim.semantics.format)) neighbour_caveats.push_back(Kind::neighbour_canonicalised);
  Settlements all;
  all.assign({search.settle(atomicity, {}, {}), value, settle_return(search, claim, value, false),
              search.settle(neighbours, {}, neighbour_caveats),
              search.settle(bounds, {}, {Kind::needs_padding}), search.settle(progress, {}, {})});
  try_earlier_value(search, claim, all);
  try_in_parts(search, claim, all);
  if (claim.semantics.order != Order::relaxed) {
    const auto order = [&](const Path& path, const Policy& policy) {
      if (claim.is_of_a_warp()) return breaks_commits(claim, path, policy, Heeding::order);
      return breaks_order(claim, path, {policy, all.rests_on_earlier_value});
    };
    all.push_back(search.settle(order, all.on(Obligation::return_value).policy, {}));
  }
  return all;
}

// Whether a longer hypothesis might do away with a failure or a caveat.
bool is_worth_deepening(const Settlements& settlements, const Lead& obstacle) {
  bool doubtful = obstacle.is_doubtful();
  if (obstacle.answer != Answer::never && !doubtful) return false;
  for (const Settlement& settlement : settlements) {
    if (settlement.lead.answer != Answer::never && !settlement.lead.is_doubtful()) return false;
    doubtful |= settlement.lead.is_doubtful();
    for (const auto& [kind, need] : settlement.caveats)
      doubtful |= need.is_doubtful() && kind != Kind::reassociates;
  }
  return doubtful;
}

Conclusion conclude(Search& search, const Claim& claim, Obligation obligation, const Lead& lead,
                    const Lead& obstacle) {
  if (lead.answer == Answer::never) {
    if (obstacle.answer == Answer::never) return {{obligation, ProofStatus::proved}};
    return {{obligation, ProofStatus::open, obstacle.path->reason},
            obstacle.path->next,
            search.witness_of(obstacle)};
  }
  if (lead.answer == Answer::unknown) {
    return {{obligation, ProofStatus::open, "the solver reached its limit"}};
  }

  Conclusion conclusion{
      {obligation, ProofStatus::refuted, breaches[static_cast<std::size_t>(obligation)]},
      std::nullopt,
      search.witness_of(lead)};
  ObligationResult& result = conclusion.result;
  if (obligation == Obligation::progress) {
    conclusion.instruction = lead.path->next;
    if (lead.path->stage == Stage::trapped) result.reason = "a call traps: " + lead.path->reason;
  }
  if (obligation == Obligation::value && claim.semantics.ulp != 0) {
    result = {obligation, ProofStatus::open, "only correctly rounded results can be proved"};
  } else if (lead.is_doubtful()) {
    result = {obligation, ProofStatus::open, "induction cannot rule out that " + result.reason};
  }
  return conclusion;
}

Proof write_up(Search& search, const Claim& claim, const Settlements& settlements,
               const Lead& obstacle) {
  Proof proof{.assumptions = assumptions_of(claim)};
  if (settlements.is_in_parts)
    proof.limit = "proved for the final value only, since a call takes effect in parts";
  if (settlements.is_in_parts || settlements.rests_on_earlier_value) {
    proof.assumptions.emplace_back(
        "nothing but this op changes the cell while calls are under way");
  }
  for (std::size_t index = 0; index < settlements.size(); ++index) {
    const Settlement& settlement = settlements[index];
    const auto obligation = static_cast<Obligation>(index);
    proof.conclusions.push_back(conclude(search, claim, obligation, settlement.lead, obstacle));
    if (proof.conclusions.back().result.status != ProofStatus::proved) continue;
    if (obligation == Obligation::value && has_nan_rule(claim.semantics) &&
        !settlement.policy.caveats.contains(Kind::nan_order)) {
      proof.nan = settlement.policy.nan;
      proof.assumptions.push_back(fmt::format("it is meant to {} NaN", name_of(*proof.nan)));
    }
    for (const auto& [kind, need] : settlement.caveats) {
      proof.caveats.push_back({kind, search.witness_of(need)});
    }
  }
  return proof;
}

}  // namespace

Proof all_open(const Semantics& semantics, const std::string& reason, std::optional<ir::Label> at) {
  Proof proof;
  for (std::size_t index = 0; index < count_obligations(semantics); ++index) {
    proof.conclusions.push_back({{static_cast<Obligation>(index), ProofStatus::open, reason}, at});
  }
  return proof;
}

Proof argue(Code& code, const Claim& claim, Solver& solver, const Lock* lock, Survey& survey) {
  const Breach is_stuck = [&](const Path& path, const Policy&) {
    return claim.terms().constant(path.stage == Stage::stuck);
  };
  const std::size_t lanes = claim.callers.size();
  bool pools_lanes = lanes > 1 && lanes < warp_size && code.may_ask_twice_who_is_active();
  unsigned depth = 1;
  // The pool forgets the most, so it is the first thing to go.
  const auto refine = [&] {
    if (!pools_lanes) ++depth;
    pools_lanes = false;
  };
  for (;; refine()) {
    const Paths paths = claim.is_of_a_warp()
                            ? explore_states(code, claim, solver, depth, pools_lanes, survey)
                            : explore(code, claim, solver, depth, lock, survey);
    Search search(claim, paths, solver);
    const Lead obstacle = search.find(is_stuck, {});
    // Among lanes, a path that is cut short is worth nothing as a lead.
    if (claim.is_of_a_warp() && obstacle.answer != Answer::never) {
      if (obstacle.is_doubtful() && depth < deepest_induction) continue;
      return all_open(claim.semantics, obstacle.path->reason, obstacle.path->next);
    }
    const Settlements settlements = settle_all(search, claim);
    if (depth == deepest_induction || !is_worth_deepening(settlements, obstacle)) {
      return write_up(search, claim, settlements, obstacle);
    }
  }
}

}  // namespace atomcheck::symbolic
