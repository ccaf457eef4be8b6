#include "symbolic/prove.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/names.h"
#include "symbolic/induction.h"
#include "symbolic/obligations.h"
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
});

using Settlements = std::array<Settlement, breaches.size()>;

std::vector<Kind> value_caveats(const Semantics& semantics) {
  if (!is_float(semantics.format) || moves_bits(semantics.op)) return {Kind::stale_read};
  return {Kind::stale_read, Kind::flushes_subnormals, Kind::zero_sign};
}

bool has_nan_rule(const Semantics& semantics) {
  return is_float(semantics.format) && is_min_or_max(semantics.op);
}

// A min or max is held to the rule demanded; or else to either, and failing both to neither.
Settlement settle_value(Search& search, const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  const Breach breach = [&](const Path& path, const Policy& policy) {
    return breaks_value(claim, path, policy);
  };
  std::vector<Kind> caveats = value_caveats(semantics);
  Settlement first =
      search.settle(breach, {.nan = semantics.nan.value_or(NanRule::ignore)}, caveats);
  if (first.lead.answer == Answer::never || semantics.nan || !has_nan_rule(semantics)) return first;

  Settlement second = search.settle(breach, {.nan = NanRule::propagate}, caveats);
  if (second.lead.answer == Answer::never) return second;
  caveats.push_back(Kind::nan_order);
  return search.settle(breach, {}, caveats);
}

Settlements settle_all(Search& search, const Claim& claim) {
  const Settlement value = settle_value(search, claim);
  const auto atomicity = [&](const Path& path, const Policy&) {
    return breaks_atomicity(claim, path);
  };
  const auto result = [&](const Path& path, const Policy& policy) {
    return breaks_return(claim, path, policy, value.lead.answer == Answer::never);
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
  return {search.settle(atomicity, {}, {}),
          value,
          search.settle(result, value.policy, value_caveats(claim.semantics)),
          search.settle(neighbours, {}, neighbour_caveats),
          search.settle(bounds, {}, {Kind::needs_padding}),
          search.settle(progress, {}, {})};
}

// Whether a longer hypothesis might do away with a failure or a caveat.
bool is_worth_deepening(const Settlements& settlements, const Lead& obstacle) {
  bool doubtful = obstacle.is_doubtful();
  if (obstacle.answer != Answer::never && !doubtful) return false;
  for (const Settlement& settlement : settlements) {
    if (settlement.lead.answer != Answer::never && !settlement.lead.is_doubtful()) return false;
    doubtful |= settlement.lead.is_doubtful();
    for (const auto& [kind, need] : settlement.caveats) doubtful |= need.is_doubtful();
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

bool reads_weakly(const Paths& paths) {
  return std::any_of(paths.begin(), paths.end(), [](const Path& path) {
    return std::any_of(path.accesses.begin(), path.accesses.end(),
                       [](const Access& access) { return access.assumed && !access.strong; });
  });
}

Proof write_up(Search& search, const Claim& claim, const Paths& paths,
               const Settlements& settlements, const Lead& obstacle) {
  Proof proof{.assumptions = assumptions_of(claim)};
  if (reads_weakly(paths)) {
    proof.assumptions.emplace_back("a plain load sees the last write once the writing has stopped");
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

Proof all_open(const std::string& reason) {
  Proof proof;
  for (std::size_t index = 0; index < breaches.size(); ++index) {
    proof.conclusions.push_back({{static_cast<Obligation>(index), ProofStatus::open, reason}});
  }
  return proof;
}

}  // namespace

bool Proof::is_complete() const {
  return std::all_of(conclusions.begin(), conclusions.end(), [](const Conclusion& conclusion) {
    return conclusion.result.status == ProofStatus::proved;
  });
}

Proof prove(const ir::Program& program, Space space, const Semantics& semantics,
            const Limits& limits) {
  if (semantics.collective != Collective::none) {
    return all_open("it is called by a whole warp or block together");
  }
  if (!has_lane_arithmetic(semantics) || bytes_of(semantics.format) > sizeof(Bits) ||
      facts(semantics.format).may_saturate) {
    return all_open("the prover has no claim for this op on this format");
  }
  Terms terms;
  const Claim claim = make_claim(terms, program, space, semantics);
  Solver solver(claim.layout, limits.solver_steps);
  const Breach is_stuck = [&](const Path& path, const Policy&) {
    return terms.constant(path.stage == Stage::stuck);
  };
  for (unsigned depth = 1;; ++depth) {
    const Paths paths = explore(program, claim, solver, depth);
    Search search(claim, paths, solver);
    const Lead obstacle = search.find(is_stuck, {});
    const Settlements settlements = settle_all(search, claim);
    if (depth == deepest_induction || !is_worth_deepening(settlements, obstacle)) {
      return write_up(search, claim, paths, settlements, obstacle);
    }
  }
}

}  // namespace atomcheck::symbolic
