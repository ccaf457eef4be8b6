// Values as bit patterns, aimed at the edges of a format and of an op.
#pragma once

#include <vector>

#include "generate/domain.h"
#include "generate/operands.h"
#include "generate/random.h"

namespace atomcheck::generate {

// A lane format's edge values. The first few are those most worth racing against each other.
const std::vector<Bits>& special_values(Format lane);

// The float of a lane format with these fields. The exponent is unbiased, and clamped to the
// finite range.
Bits make_float(Format lane, bool negative, int exponent, Bits fraction);

// A value for a cell that no call is aimed at.
CellBits neighbour_value(Random& rng, const Domain& domain);

// An admissible cell and `calls` operands, often chosen to tie, cancel, absorb, overflow or wrap.
CellPlan edge_plan(Random& rng, const Domain& domain, std::size_t calls);

}  // namespace atomcheck::generate
