// Finds the fewest caveats that explain a cell.
#pragma once

#include "judge/cell.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// Those of the rules' caveats that can bear on these calls.
KindSet relevant_caveats(const Rules& rules);

// A legal decision that needs these caveats, without which `reason` would stand.
Decision explained_by(KindSet caveats, const Violation& reason);

// Judges strictly first. If illegal, gives one violation, whose kind the caller must set.
Decision with_fewest_caveats(const Rules& rules);

}  // namespace atomcheck::judge
