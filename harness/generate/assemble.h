// Puts a layout, a shape and values together into a case.
#pragma once

#include "generate/domain.h"
#include "generate/operands.h"
#include "generate/random.h"
#include "generate/shapes.h"
#include "model/case.h"

namespace atomcheck::generate {

// A case in that shape, with values that suit it.
Case assemble(Random& rng, const Domain& domain, const Shape& shape);

// The plan's calls on one cell, each from a thread of its own: spread over the shape's launch, or
// for a collective all in one group.
Case assemble_on_one_cell(Random& rng, const Domain& domain, const Shape& shape, CellPlan plan);

}  // namespace atomcheck::generate
