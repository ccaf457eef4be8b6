// Looks for an order of the calls that gives what they returned, and the final value.
#pragma once

#include "judge/precedence.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// Tries the orders that the recorded times suggest, then every order, under a budget of a few
// milliseconds plus a little for each call.
Legality find_order(const Rules& rules, const Precedence& precedence);

}  // namespace atomcheck::judge
