// Plans for ops and cells that have no arithmetic to build one from: operands are tried, and those
// that take the cell to a new value are kept.
#pragma once

#include "generate/plans.h"

namespace atomcheck::generate {

// It may have fewer calls than were asked for, but has at least one.
CellPlan plan_by_trial(Random& rng, const Domain& domain, std::size_t calls, Cycles cycles);

}  // namespace atomcheck::generate
