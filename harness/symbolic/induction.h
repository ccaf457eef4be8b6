// Covers every run of a call, however often it retries, with finitely many paths.
#pragma once

#include "symbolic/claim.h"
#include "symbolic/code.h"
#include "symbolic/path.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// Each retry loop is closed by induction over its rounds, with a hypothesis of `depth` rounds: from
// any state at its head, after that many rounds that changed nothing, one more is followed. Those
// rounds stand in for an invariant, as they leave the state a function of what they read.
// No path that comes back is running or retrying. `lock` may be null.
Paths explore(Code& code, const Claim& claim, Solver& solver, unsigned depth, const Lock* lock,
              Survey& survey);

}  // namespace atomcheck::symbolic
