// One argument for one claim: explores its paths, and settles each obligation on them.
#pragma once

#include "symbolic/code.h"
#include "symbolic/prove.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// `lock` may be null. What the paths show of the code goes into `survey`.
Proof argue(Code& code, const Claim& claim, Solver& solver, const Lock* lock, Survey& survey);

// Leaves every obligation of such a subject open.
Proof all_open(const Semantics& semantics, const std::string& reason,
               std::optional<ir::Label> at = {});

}  // namespace atomcheck::symbolic
