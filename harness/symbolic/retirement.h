// Shows calls to have taken effect as soon as that can be seen, so that a state need not remember
// how. All that is left of such a call is the value that it must return.
#pragma once

#include "symbolic/code.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// Takes each access that commits some calls off the path, and notes what they are due. Which calls
// those are is a guess that the solver checks, so a bad one can only leave the proof open.
void retire_calls(const Code& code, const Claim& claim, Solver& solver, Survey& survey, Path& path);

}  // namespace atomcheck::symbolic
