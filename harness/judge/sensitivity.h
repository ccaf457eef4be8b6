// Tells whether a legal history put its subject to the test.
#pragma once

#include "judge/rules.h"

namespace atomcheck::judge {

// True only if the history would be illegal had any one of its calls stored nothing.
bool is_sensitive(const Rules& rules);

}  // namespace atomcheck::judge
