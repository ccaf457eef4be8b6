// Decides how each obligation stands, from what the prover found and what the simulator showed.
#pragma once

#include <span>
#include <vector>

#include "model/kind.h"
#include "model/obligation.h"
#include "prove/prove.h"

namespace atomcheck::campaign {

// An obligation is proved if it is in all `proofs`, and refuted only by a fault among `shown`.
std::vector<ObligationResult> standings_of(std::span<const prove::Proof> proofs, KindSet shown);

}  // namespace atomcheck::campaign
