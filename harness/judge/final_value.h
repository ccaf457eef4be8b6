// Decides calls that return nothing, by the value that they leave.
#pragma once

#include "judge/answer.h"
#include "judge/rules.h"

namespace atomcheck::judge {

Answer check_final_value(const Rules& rules);

// The result of the calls in the order of Cell::operations.
Bits fold(const Rules& rules);

// Whether that is the result in every order, up to the caveats on zeros, subnormals and NaNs.
bool is_order_independent(const Rules& rules);

}  // namespace atomcheck::judge
