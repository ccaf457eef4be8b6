// Turns the function that specifies a call into one term.
#pragma once

#include <string>

#include "symbolic/claim.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {

// Sets the claim's step, if it is the user's reference or that of an 8-bit float. Returns why that
// cannot be done, or nothing.
std::string add_step(Claim& claim, Solver& solver);

}  // namespace atomcheck::symbolic
