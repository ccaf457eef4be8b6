// The arguments of calls, and the rules about which of them a subject can be asked to handle.
#pragma once

#include <span>
#include <vector>

#include "model/case.h"
#include "model/fields.h"
#include "model/semantics.h"

namespace atomcheck::generate {

struct Arguments {
  CellBits operand = 0;
  CellBits expected = 0;
};

// A cell's first value, and the arguments of the calls on it.
struct CellPlan {
  CellBits initial = 0;
  std::vector<Arguments> calls;
  bool cyclic = false;  // the cell may come back to an earlier value
};

// That whole number in every field.
CellBits number_in(const Fields& fields, int number);

// Arguments that change nothing once a call with `other` has been made. If the op has none,
// `other` again.
Arguments neutral_beside(const Semantics& semantics, const Arguments& other);

// False if some order of the calls makes a call that is not defined, or leaves the finite range
// when the subject asks for finite values. Past four calls, only the given order is tried.
bool is_admissible(const Semantics& semantics, CellBits initial, std::span<const Arguments> calls);

// The same, for every cell of a case.
bool is_admissible(const Semantics& semantics, const Case& input);

}  // namespace atomcheck::generate
