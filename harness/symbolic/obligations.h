// For each obligation, the predicate that a path breaks it.
#pragma once

#include "symbolic/path.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {

// Such an access cannot change that lane of a vector, and says nothing about its value.
bool is_to_other_lanes(const Claim& claim, const Access& access, unsigned cell);

// Whether the access comes at a time that suits those calls.
bool can_take_effect_at(const Claim& claim, const Access& access, CallerSet calls);

// A write that some caller can come between.
Term writes_weakly(const Claim& claim, const Path& path);

// Such a write, or two changes to one cell.
Term breaks_atomicity(const Claim& claim, const Path& path);

// How a call that changes nothing may account for that.
struct Excuses {
  Policy policy;
  bool by_earlier_value = false;  // see stays_needless()
  bool in_order = false;          // only an access with the claimed memory order counts
};

// Whether that caller could have been done without changing the cell. With `returned`, it also has
// to explain that result; and unless `value_holds`, it has to explain nothing else.
Term is_excused(const Claim& claim, const Path& path, const Excuses& excuses, unsigned caller,
                unsigned cell, std::optional<Wide> returned, bool value_holds = true);

// A change to a wrong value; or no change, though the op changes every value that the call saw.
Term breaks_value(const Claim& claim, const Path& path, const Excuses& excuses);

// A result other than that of the access at which the call took effect. Unless `value_holds`,
// a call that changed nothing may have no such access, so any value that it saw will do.
Term breaks_return(const Claim& claim, const Path& path, const Excuses& excuses, bool value_holds);

// A result that is wider than the cell, with wrong high bits.
Term has_stray_bits(const Claim& claim, const Path& path);

// The access at which the call takes effect lacks the order that it claims.
Term breaks_order(const Claim& claim, const Path& path, Excuses excuses);

// Whether a void call may be proved by what its writes come to together.
bool may_act_in_parts(const Claim& claim);
Term breaks_sum_of_parts(const Claim& claim, const Path& path);

Term breaks_neighbours(const Claim& claim, const Path& path, const Policy& policy);
Term breaks_bounds_or_alignment(const Claim& claim, const Path& path, const Policy& policy);
Term breaks_progress(const Claim& claim, const Path& path);

}  // namespace atomcheck::symbolic
