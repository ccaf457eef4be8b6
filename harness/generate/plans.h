// Values for a contended cell. Random floats collapse to Inf or are absorbed, and then hide lost
// updates, so these are built for each call to leave its mark, in a history that can be decided.
#pragma once

#include <algorithm>

#include "generate/domain.h"
#include "generate/operands.h"
#include "generate/random.h"

namespace atomcheck::generate {

enum class Cycles : std::uint8_t { never, when_needed };

// How many calls can change one cell without its coming back to an earlier value.
std::size_t capacity_of(const Semantics& semantics);

// Made in the listed order, as many calls as possible change the cell.
CellPlan sensitive_plan(Random& rng, const Domain& domain, std::size_t calls, Cycles cycles);

// Calls need not land in the order of their threads, so some plans are reversed or shuffled.
template <typename Calls>
void vary_order(Random& rng, Calls& calls) {
  if (rng.chance(30)) {
    std::ranges::reverse(calls);
  } else if (rng.chance(40)) {
    rng.shuffle(calls);
  }
}

// Spreads neutral calls among a plan's own until it has `calls`.
void pad(Random& rng, const Semantics& semantics, CellPlan& plan, std::size_t calls);

}  // namespace atomcheck::generate
