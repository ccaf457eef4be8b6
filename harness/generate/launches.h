// Cases in the launches that random contention never has.
#pragma once

#include <cstdint>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// Hundreds of blocks, and callers whose block or thread numbers overflow or collide in few bits.
std::vector<Case> large_launches(const Domain& domain, std::uint64_t seed);

// Launches that have a shape_caveat(): two or three dimensions, and for a block collective partial
// warps and odd or large blocks.
std::vector<Case> unusual_launches(const Domain& domain, std::uint64_t seed);

// The first warp or block of a collective calls once, while the last changes the cell in each of
// `rounds` calls. None if the subject is no collective, or has no room for two groups.
std::vector<Case> starved_collectives(const Domain& domain, std::uint32_t rounds,
                                      std::uint64_t seed);

}  // namespace atomcheck::generate
