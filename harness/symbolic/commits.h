// The obligations on value and result where lanes work together. One access then commits several
// calls, which take effect there one after the other.
#pragma once

#include "symbolic/obligations.h"

namespace atomcheck::symbolic {

// Whether it is for this path to show that the call is right.
bool is_judged(const Claim& claim, const Path& path, unsigned caller);

// Whether the access comes at a time that suits those calls.
bool can_take_effect_at(const Claim& claim, const Access& access, CallerSet calls);

// No way was found to share the calls out among the accesses such that each access does what its
// calls would do. With `heeds_results`, they have to return what they would, too.
Term breaks_commits(const Claim& claim, const Path& path, const Policy& policy, bool heeds_results);

}  // namespace atomcheck::symbolic
