// The `reassociates` caveat: what float arithmetic gives if operands are first combined.
#pragma once

#include "judge/rules.h"
#include "judge/spread.h"

namespace atomcheck::judge {

// `orders` is the spread without regrouping, and `in_order` the result of one such order.
Legality check_regroupings(const Rules& rules, const Spread& orders, Bits in_order);

}  // namespace atomcheck::judge
