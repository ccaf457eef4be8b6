// Decides how each obligation stands, from what the prover found and what the simulator showed.
#pragma once

#include <span>
#include <vector>

#include "model/kind.h"
#include "model/obligation.h"
#include "symbolic/prove.h"

namespace atomcheck::prove {

// An obligation is proved if it is in all `proofs`, and refuted only by a fault among `shown`.
std::vector<ObligationResult> statuses_of(std::span<const symbolic::Proof> proofs, KindSet shown);

}  // namespace atomcheck::prove
