// Orders the timed calls on a counter that goes up and down by one step, as a reference count or a
// semaphore does. Its values recur so often that the general search drowns in equal choices.
#pragma once

#include <cstdint>
#include <vector>

#include "judge/precedence.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// An order of all the calls for the caller to verify. Empty if the history has another shape, or if
// none was found, which refutes nothing.
std::vector<std::uint32_t> order_of_counter(const Rules& rules, const Precedence& precedence);

}  // namespace atomcheck::judge
