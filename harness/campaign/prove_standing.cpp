#include "campaign/prove_standing.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::campaign {
namespace {

// The obligations whose breach can show as this kind, likeliest first.
std::vector<Obligation> causes_of(Kind kind) {
  switch (kind) {
    case Kind::wrong_value: return {Obligation::value};
    case Kind::wrong_return: return {Obligation::return_value};
    case Kind::lost_update:
      return {Obligation::atomicity, Obligation::value, Obligation::neighbours};
    case Kind::not_linearizable:
      return {Obligation::atomicity, Obligation::return_value, Obligation::value};
    case Kind::neighbour_changed: return {Obligation::neighbours, Obligation::atomicity};
    case Kind::out_of_bounds:
    case Kind::misaligned: return {Obligation::bounds_and_alignment};
    case Kind::trap:
    case Kind::hang: return {Obligation::progress};
    default: return {};
  }
}

ObligationResult weakest(std::span<const prove::Proof> proofs, Obligation obligation) {
  ObligationResult result{obligation, Standing::proved};
  for (const prove::Proof& proof : proofs) {
    const ObligationResult& here = proof.on(obligation).result;
    if (here.standing == Standing::refuted) return here;
    if (result.standing == Standing::proved) result = here;
  }
  return result;
}

}  // namespace

std::vector<ObligationResult> standings_of(std::span<const prove::Proof> proofs, KindSet shown) {
  std::vector<ObligationResult> claimed;
  for (const Obligation obligation : every<Obligation>()) {
    claimed.push_back(weakest(proofs, obligation));
  }
  std::vector<ObligationResult> results = claimed;
  for (ObligationResult& result : results) {
    if (result.standing != Standing::refuted) continue;
    result.standing = Standing::open;
    result.reason = "the simulator could not reproduce a model in which " + result.reason;
  }

  for (const Kind kind : every<Kind>()) {
    const std::vector<Obligation> causes = causes_of(kind);
    if (!shown.contains(kind) || causes.empty()) continue;
    const auto claim_on = [&](Obligation cause) {
      return claimed[static_cast<std::size_t>(cause)];
    };
    bool is_foreseen = false;
    for (const Obligation cause : causes) {
      if (claim_on(cause).standing != Standing::refuted) continue;
      results[static_cast<std::size_t>(cause)] = claim_on(cause);
      is_foreseen = true;
    }
    if (is_foreseen) continue;
    const Obligation likeliest = *std::ranges::min_element(
        causes, {}, [&](Obligation cause) { return claim_on(cause).standing == Standing::proved; });
    results[static_cast<std::size_t>(likeliest)] = {
        likeliest, Standing::refuted, fmt::format("the simulator found {}", name_of(kind))};
  }
  return results;
}

}  // namespace atomcheck::campaign
