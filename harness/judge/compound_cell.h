// Decides the calls on a cell that is more than a number of up to 8 bytes under a built-in op: one
// of 16 bytes, a struct, a complex product, or any cell under the user's reference.
#pragma once

#include <vector>

#include "judge/cell.h"

namespace atomcheck::judge {

struct CompoundOperation {
  Operation call;  // all but its values
  CellBits operand = 0;
  CellBits expected = 0;
  CellBits returned = 0;
};

struct CompoundCell {
  CellBits initial = 0;
  CellBits final = 0;
  std::vector<CompoundOperation> operations;  // not empty
};

bool is_compound(const Semantics& semantics);

Decision decide_compound(const Semantics& semantics, const CompoundCell& cell,
                         const Tolerance& tolerance);

}  // namespace atomcheck::judge
