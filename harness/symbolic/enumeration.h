// Decides a predicate over very few bits by trying them all. The conversions of an 8-bit float take
// a solver far longer than that.
#pragma once

#include <optional>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// Whether that is the quicker way, and a valid one.
bool is_enumerable(Term predicate);

// `usual`, with values that make `predicate` true. Nothing if there are none.
std::optional<Valuation> satisfy_by_enumeration(Term predicate, Valuation usual);

}  // namespace atomcheck::symbolic
