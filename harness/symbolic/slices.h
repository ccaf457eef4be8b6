// Values that are put together from slices of others, and taken apart again. In their normal form
// the slices are joined from the lowest up, so a cell that went into a word comes out as itself.
#pragma once

#include <optional>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// The constant of `term`, if it applies `primitive` to something and a constant.
std::optional<Bits> constant_operand(Term term, Primitive primitive);

// Whether it is the or of values that have no bit in common.
bool is_joined(Term term);
// The or of two such values.
Term joined(Term a, Term b);

// These are rules for `apply`, and give nothing if the operation is in normal form as it stands.
std::optional<Term> simplify_masking(Term value, Bits mask);
std::optional<Term> simplify_flipping(Term value, Bits flipped);  // of floats' signs
std::optional<Term> simplify_shift_left(Type type, Term value, Bits count);
std::optional<Term> simplify_shift_right(Term value, Bits count);
std::optional<Term> simplify_permute(Term low, Term high, Bits selector);

}  // namespace atomcheck::symbolic
