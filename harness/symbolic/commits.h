// The obligations on value and result where lanes work together. One access then commits several
// calls, which take effect there one after the other.
#pragma once

#include "symbolic/obligations.h"

namespace atomcheck::symbolic {

// Whether it is for this path to show that the call is right.
bool is_judged(const Claim& claim, const Path& path, unsigned caller);

// And whether it has still to be shown to take effect on that cell.
bool is_yet_to_act(const Claim& claim, const Path& path, unsigned caller, unsigned cell);

// Each includes those before it.
enum class Heeding : std::uint8_t { values, results, order };

// No way was found to share the calls out among the accesses such that each access does what its
// calls would do.
Term breaks_commits(const Claim& claim, const Path& path, const Policy& policy, Heeding heeding);

}  // namespace atomcheck::symbolic
