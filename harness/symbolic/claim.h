// The call under proof: its symbolic arguments, and what it claims to do with them.
#pragma once

#include <string>
#include <vector>

#include "ir/program.h"
#include "model/policy.h"
#include "model/semantics.h"
#include "symbolic/term.h"

namespace atomcheck::symbolic {

// Where the probe is told to put the call's result. No view comes near it.
inline constexpr Bits result_address = ir::global_variables_base - ir::window_size;

struct Claim {
  Semantics semantics;
  Space space = Space::global;

  Term base;  // a generic address, like `target`
  Term index;
  Term count;
  Term target;
  Term operand;
  Term expected;
  Term first_cell;               // the target's value when the call begins
  Term layout;                   // what is assumed of the view
  Term precondition;             // what is assumed of the values
  std::vector<Term> parameters;  // of the entry

  Terms& terms() const { return *base->terms; }
};

Claim make_claim(Terms& terms, const ir::Program& program, Space space, const Semantics& semantics);

// What is assumed, in words.
std::vector<std::string> assumptions_of(const Claim& claim);

// Whether the target can hold `value` at all.
Term is_admissible(const Claim& claim, Term value);

// A packed cell is two cells of their own, except that cas compares the whole.
unsigned cells_in_target(const Claim& claim);
Term cell_of(const Claim& claim, Term value, unsigned cell);
Type cell_type(const Claim& claim);

// The rest take the values of one cell.

Term correct_result(const Claim& claim, unsigned cell, Term old, NanRule nan);

// Whether a call that finds `old` may leave `stored`.
Term may_store(const Claim& claim, const Policy& policy, unsigned cell, Term old, Term stored);

// Whether a call that should return `due` may return `returned`.
Term may_return(const Claim& claim, const Policy& policy, Term due, Term returned);

}  // namespace atomcheck::symbolic
