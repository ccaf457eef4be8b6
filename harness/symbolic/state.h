// Reduces a path of several lanes to a state: only what its future can depend on, with its unknowns
// named in a fixed order. Paths that came by different ways, or rounds, then come to equal states.
// Whatever is dropped leaves more behaviours and fewer excuses, so it can only make a proof fail.
#pragma once

#include <cstdint>
#include <vector>

#include "symbolic/claim.h"
#include "symbolic/code.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// Equal for paths that have the same continuations, and the same obligations at their ends.
using StateKey = std::vector<std::uint32_t>;

// The value for a register to hold: see `decided`. A fact that a state may forget is not put in.
Term decided_register(const Code& code, const Path& path, Term value);

// Keeps the facts on live values, and those that `depth` - 1 other facts link to them.
StateKey reduce_to_state(Code& code, const Claim& claim, Path& path, unsigned depth);

}  // namespace atomcheck::symbolic
