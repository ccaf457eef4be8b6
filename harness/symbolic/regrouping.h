// Recognises a term as an op applied to some values, in any order and grouping. No solver can do
// that for the 32 operands of a warp.
#pragma once

#include <optional>
#include <span>

#include "symbolic/claim.h"

namespace atomcheck::symbolic {

// The primitive that merges two operands into one, if the op has one.
std::optional<Primitive> combiner_of(const Claim& claim);

// Whether the cell's bits of `term` are `parts`, combined.
bool is_combination(const Claim& claim, Term term, std::span<const Term> parts);

}  // namespace atomcheck::symbolic
