// What a call may store and return, as predicates.
#pragma once

#include "model/policy.h"
#include "symbolic/claim.h"

namespace atomcheck::symbolic {

// Each lane of a vector is a cell of its own, unless the op ties them together.
unsigned cells_in_target(const Claim& claim);
Wide cell_of(const Claim& claim, Wide value, unsigned cell);
Type cell_type(const Claim& claim);

inline bool has_nan_rule(const Semantics& semantics) {
  return is_float(semantics.format) && is_min_or_max(semantics.op);
}

// The rest speak of one cell.

struct Arguments {
  Wide operand;
  Wide expected;
};

Arguments arguments_of(const Claim& claim, const Caller& caller, unsigned cell);

Wide correct_result(const Claim& claim, const Arguments& arguments, Wide old, NanRule nan);

// Whether a call that finds `old` may leave `stored`.
Term may_store(const Claim& claim, const Policy& policy, const Arguments& arguments, Wide old,
               Wide stored);

// Whether a call that did so may return `returned`.
Term may_return(const Claim& claim, const Policy& policy, const Arguments& arguments, Wide old,
                Wide stored, Wide returned);

// Whether a call that would leave some value as it is would leave every later value too. That holds
// if calls commute exactly, for f(g(x)) is then g(f(x)), which is g(x).
bool stays_needless(const Claim& claim);

}  // namespace atomcheck::symbolic
