// For each obligation, the predicate that a path breaks it.
#pragma once

#include "symbolic/claim.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// A write that some caller can come between, or two changes to one cell.
Term breaks_atomicity(const Claim& claim, const Path& path);

// A change to a wrong value; or no change, though the op changes every value that the call saw.
Term breaks_value(const Claim& claim, const Path& path, const Policy& policy);

// A result other than that of the access at which the call took effect. Unless `value_holds`,
// a call that changed nothing may have no such access, so any value that it saw will do.
Term breaks_return(const Claim& claim, const Path& path, const Policy& policy, bool value_holds);

Term breaks_neighbours(const Claim& claim, const Path& path, const Policy& policy);
Term breaks_bounds_or_alignment(const Claim& claim, const Path& path, const Policy& policy);
Term breaks_progress(const Claim& claim, const Path& path);

}  // namespace atomcheck::symbolic
