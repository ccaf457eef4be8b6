// Which value classes a call falls into.
#pragma once

#include "generate/classes.h"

namespace atomcheck::generate {

// Adds the classes of a call on a cell that holds `old`.
void classify_values(Classes& classes, const Semantics& semantics, CellBits old, const Call& call);

// Adds the value classes that exist for these semantics.
void reach_values(Classes& classes, const Semantics& semantics);

}  // namespace atomcheck::generate
