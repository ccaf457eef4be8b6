// The `reassociates` caveat: what float arithmetic gives if operands are first combined.
#pragma once

#include "judge/error_bound.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// `orders` is the bound without regrouping, and `in_order` the result of one such order.
Legality check_regroupings(const Rules& rules, const ErrorBound& orders, Bits in_order);

}  // namespace atomcheck::judge
