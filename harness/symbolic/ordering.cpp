#include "symbolic/ordering.h"

namespace atomcheck::symbolic {

void note_fence(Path& path, ir::Order order) {
  if (ir::releases(order)) path.released = path.synchronised;
  path.has_full_fence |= order == ir::Order::seq_cst;
  if (!ir::acquires(order)) return;
  for (Access& access : path.accesses) {
    if (access.strong && access.reads && access.caller == path.caller)
      access.acquires |= bit_of(path.caller);
  }
  for (Acquisition& acquisition : path.acquisitions) {
    if (acquisition.reader == path.caller) acquisition.acquires |= bit_of(path.caller);
  }
}

void note_warp_barrier(Path& path, CallerSet group) {
  CallerSet synchronised = 0;
  for (const unsigned member : members_of(group)) synchronised |= path.thread(member).synchronised;
  for (const unsigned member : members_of(group))
    path.thread_to_change(member).synchronised = synchronised;
  const auto spread = [&](CallerSet& acquires) { acquires |= (acquires & group) != 0 ? group : 0; };
  for (Access& access : path.accesses) spread(access.acquires);
  for (Acquisition& acquisition : path.acquisitions) spread(acquisition.acquires);
}

bool releases_as_claimed(const Claim& claim, const Access& access, CallerSet calls, bool changes) {
  const Order order = claim.semantics.order;
  const bool must_release = releases(order) && (changes || claim.semantics.op != Op::cas);
  return (!must_release || (calls & ~access.releases) == 0) &&
         (order != Order::seq_cst || access.follows_full_fence);
}

bool acquires_as_claimed(const Claim& claim, const Access& access, CallerSet calls) {
  return !acquires(claim.semantics.order) || (calls & ~access.acquires) == 0;
}

CallerSet yet_to_acquire(const Path& path) {
  CallerSet calls = 0;
  for (const Acquisition& each : path.acquisitions) calls |= each.calls & ~each.acquires;
  return calls;
}

}  // namespace atomcheck::symbolic
