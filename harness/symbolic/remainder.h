// Recognises `x % d` for a constant d. Compilers turn it into a multiplication by a reciprocal,
// whose range no solver can work out from the bits.
#pragma once

#include <optional>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// The d, if the term is such a remainder of unsigned numbers.
std::optional<Bits> modulus_of(Term term);

}  // namespace atomcheck::symbolic
