// Subtracts one address from another by algebra. A SAT solver takes a hundred times as long to see
// that the same base and index went into both.
#pragma once

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// `to` - `from`, modulo 2^width, without the summands that they have in common.
Term distance(Term from, Term to, unsigned width);

}  // namespace atomcheck::symbolic
