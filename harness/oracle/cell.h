// The right answer for a call on any cell: up to 16 bytes, under any op or the user's reference.
#pragma once

#include <vector>

#include "model/fields.h"
#include "model/semantics.h"

namespace atomcheck::oracle {

// What a cell that holds `old` must hold afterwards. Where several results are right, one of them.
CellBits apply(const Semantics& semantics, CellBits old, CellBits operand, CellBits expected = 0,
               NanRule nan = NanRule::ignore);

// False for a call that has no result to be held to: an integer division by 0 or of MIN by -1, and
// a complex product near the ends of the range, where libraries differ.
bool is_defined(const Semantics& semantics, CellBits old, CellBits operand);

// Whether every call is defined.
bool is_total(const Semantics& semantics);

// Every right result of (a + bi)(c + di). Each of ac - bd and ad + bc may round both its products,
// or fuse either one into the sum, or for floats be worked out in doubles.
std::vector<CellBits> complex_products(Format format, CellBits left, CellBits right);

// The operand that `identity`, which is not Identity::none, stands for.
CellBits operand_of(Identity identity, const Semantics& semantics);

// Finds the laws that `semantics.reference` obeys on a few thousand samples.
Algebra learn_algebra(const Semantics& semantics);

}  // namespace atomcheck::oracle
