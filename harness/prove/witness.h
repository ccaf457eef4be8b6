// Turns the prover's witnesses into cases. In a witness anything may change the cell; in a case
// only other calls of the same subject do.
#pragma once

#include <span>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"
#include "symbolic/prove.h"

namespace atomcheck::prove {

struct WitnessCases {
  std::vector<Case> solos;  // the call alone, on each state of memory that it saw
  std::vector<Case> races;  // the call, against others that take the cell through those states
  std::vector<Bits> values;
};

WitnessCases cases_from(std::span<const symbolic::Witness> witnesses,
                        const generate::Domain& domain);

}  // namespace atomcheck::prove
