// Looks for a model by evaluation alone. Wrong arithmetic is usually wrong for most values, and a
// few tries cost far less than the circuit of a divider.
#pragma once

#include <optional>
#include <random>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// Random bits, or a value at an edge of an integer or float type of this width.
Bits sample_bits(std::mt19937_64& random, unsigned width);

// `usual`, with other values for the variables of `predicate` that make it true.
std::optional<Valuation> satisfy_at_random(Term predicate, const Valuation& usual);

// `guess` itself if it makes `predicate` true; or else one that does, with a few variables changed.
std::optional<Valuation> satisfy_near(Term predicate, const Valuation& guess);

}  // namespace atomcheck::symbolic
