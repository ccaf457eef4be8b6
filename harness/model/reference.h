// The user's own function as the specification of an atomic: `T function(T old, U operand)`.
#pragma once

#include <functional>
#include <memory>

#include "model/format.h"
#include "model/op_table.h"

namespace atomcheck {

namespace ir {
struct Program;
}

struct Reference {
  // Throws UserError if the function touches memory, traps or does not end on these values.
  std::function<CellBits(CellBits old, CellBits operand)> step;
  Algebra algebra;       // learned from samples, so it proves nothing
  bool is_exact = true;  // PTX leaves none of its results open, so a GPU computes the same
  std::shared_ptr<const ir::Program> program;  // for the prover; see ir/function.h
};

}  // namespace atomcheck
