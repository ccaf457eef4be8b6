#include "prove/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::prove {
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
    case Kind::memory_order: return {Obligation::order};
    case Kind::undefined_behaviour:
    case Kind::trap:
    case Kind::hang: return {Obligation::progress};
    default: return {};
  }
}

ObligationResult weakest(std::span<const symbolic::Proof> proofs, Obligation obligation) {
  ObligationResult result{obligation, ProofStatus::proved};
  for (const symbolic::Proof& proof : proofs) {
    const ObligationResult& here = proof.on(obligation).result;
    if (here.status == ProofStatus::refuted) return here;
    if (result.status == ProofStatus::proved) result = here;
  }
  return result;
}

}  // namespace

std::vector<ObligationResult> statuses_of(std::span<const symbolic::Proof> proofs, KindSet shown) {
  std::vector<ObligationResult> claimed;
  for (const symbolic::Conclusion& conclusion : proofs.front().conclusions) {
    claimed.push_back(weakest(proofs, conclusion.result.obligation));
  }
  std::vector<ObligationResult> results = claimed;
  for (ObligationResult& result : results) {
    if (result.status != ProofStatus::refuted) continue;
    result.status = ProofStatus::open;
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
      if (claim_on(cause).status != ProofStatus::refuted) continue;
      results[static_cast<std::size_t>(cause)] = claim_on(cause);
      is_foreseen = true;
    }
    if (is_foreseen) continue;
    const Obligation likeliest = *std::ranges::min_element(causes, {}, [&](Obligation cause) {
      return claim_on(cause).status == ProofStatus::proved;
    });
    results[static_cast<std::size_t>(likeliest)] = {
        likeliest, ProofStatus::refuted,
        fmt::format("the simulator found {}{}", name_of(kind),
                    causes.size() > 1 ? ", which breaks this or a related obligation" : "")};
  }
  return results;
}

}  // namespace atomcheck::prove
