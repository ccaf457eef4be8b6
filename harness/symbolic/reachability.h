// Covers every run of a warp's lanes, however often they retry, with finitely many states.
#pragma once

#include "symbolic/code.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// Follows each state once: see reduce_to_state, which `depth` is for, and LanePool.
// What comes back is each state in which all lanes have returned, a covered path for each access,
// and the paths that go wrong.
Paths explore_states(Code& code, const Claim& claim, Solver& solver, unsigned depth,
                     bool pools_lanes, Survey& survey);

}  // namespace atomcheck::symbolic
