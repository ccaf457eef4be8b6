// Which calls an access releases and acquires for. One lane's fence serves another's call if a
// `__syncwarp` joins them on the far side of the fence.
#pragma once

#include "symbolic/claim.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// For a fence whose scope covers all callers.
void note_fence(Path& path, ir::Order order);

void note_warp_barrier(Path& path, CallerSet group);

// Whether the access does its part for those calls, should they take effect there. A cas that fails
// is only a load.
bool releases_as_claimed(const Claim& claim, const Access& access, CallerSet calls, bool changes);
bool acquires_as_claimed(const Claim& claim, const Access& access, CallerSet calls);

inline bool has_claimed_order(const Claim& claim, const Access& access, CallerSet calls,
                              bool changes) {
  return releases_as_claimed(claim, access, calls, changes) &&
         acquires_as_claimed(claim, access, calls);
}

// The calls that still wait for a read to acquire.
CallerSet yet_to_acquire(const Path& path);

}  // namespace atomcheck::symbolic
