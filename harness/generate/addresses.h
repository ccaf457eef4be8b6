// Cases at the addresses and indices that a small allocation never has.
#pragma once

#include <cstdint>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// Calls far into a long array, calls on cells whose addresses differ in one high bit only, and
// calls on allocations that lie at or across 2^16, 2^31 and 2^32.
std::vector<Case> wide_addresses(const Domain& domain, std::uint64_t seed);

}  // namespace atomcheck::generate
