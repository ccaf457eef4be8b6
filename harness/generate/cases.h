// The cases of a campaign. Each is a pure function of its domain and its seed.
#pragma once

#include <cstdint>
#include <vector>

#include "generate/classes.h"
#include "generate/domain.h"
#include "model/case.h"

namespace rc {
template <typename T>
class Gen;
}

namespace atomcheck::generate {

// The RapidCheck generator for a contention class. It shrinks through candidates().
rc::Gen<Case> cases(const Domain& domain, Contention contention);

// One case from that generator.
Case draw(const Domain& domain, Contention contention, std::uint64_t seed);

// A history of about `calls` calls.
Case draw_large(const Domain& domain, std::uint32_t calls, std::uint64_t seed);

// One call alone, for every pair of special values.
std::vector<Case> special_solos(const Domain& domain, std::uint64_t seed);

// For an 8-bit format: one call alone on `old`, for every operand and every offset of a word.
std::vector<Case> byte_solos(const Domain& domain, Bits old, std::uint64_t seed);

// Two or three calls racing over special values: small enough to run under every schedule.
// For a collective, also calls in a row.
std::vector<Case> special_races(const Domain& domain, std::uint64_t seed);

}  // namespace atomcheck::generate
