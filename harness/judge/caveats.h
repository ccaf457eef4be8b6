// Finds the fewest caveats that explain a cell.
#pragma once

#include "judge/cell.h"
#include "judge/rules.h"

namespace atomcheck::judge {

// The leeway, less the caveats that cannot bear on these calls.
Leeway relevant_leeway(const Cell& cell, Leeway leeway);

// Judges strictly first. If illegal, gives one violation, whose kind the caller must set.
Decision with_fewest_caveats(const Cell& cell, const Leeway& leeway);

}  // namespace atomcheck::judge
