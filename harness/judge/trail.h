// Decides calls that return the old value as edges, from that value to the one that they stored.
// A linearization is then an Euler trail from the initial value to the final one.
#pragma once

#include "judge/answer.h"
#include "judge/precedence.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// O(n log n). Unknown if a call has a choice of edges, or if values recur among ordered calls.
Answer follow_trail(const Rules& rules, const Precedence& precedence);

}  // namespace atomcheck::judge
