// The update loop for contended cells: one compare-and-swap commits a whole group of lanes.
// Lanes that are done stay on as bystanders. With one mask and one path for the whole call, it is
// as safe in Pascal's lock step as under independent scheduling.
#pragma once

#include "backoff.cuh"
#include "fold.cuh"
#include "update_loop.cuh"

namespace atomcheck::detail {

// A miss that only a neighbour in the word caused is no sign of contention, and is retried.
template <class Slot, class Update>
__device__ bool try_alone(Slot slot, typename Slot::Word& seen, Update update) {
  const auto old = slot.extract(seen);
#pragma unroll 1
  for (unsigned tries = sizeof seen / sizeof old; tries > 0; --tries) {
    if (try_update(slot, seen, update)) return true;
    if (slot.extract(seen) != old) break;
  }
  return settles<Update> && !slot.must_write() && leaves_as_it_is(slot, seen, update);
}

// Commits each group of `pending` lanes through its last lane, and returns this lane's old value.
template <class Bits, class Slot, class Update>
__device__ Bits commit_groups(unsigned lanes, unsigned pending, Bits* cell, Slot slot,
                              typename Slot::Word seen, Update update) {
  const unsigned lane = lane_id();
  bool done = (pending >> lane & 1) == 0;
  const unsigned group = lanes_at(cell, pending, lanes);
  const unsigned committer = done ? lane : highest_lane(group);
  const unsigned earlier = done ? 0 : group & lanes_below(lane);
  const bool one_crowd = can_broadcast<Update> && is_one_crowd(lanes, pending, group);

  const auto group_total = [&](Bits start) {
    if constexpr (can_broadcast<Update>) {
      if (one_crowd) return fold_by_broadcast(!done, start, update);
    }
    return update(fold_by_relay(lanes, done ? 0 : earlier, start, update));
  };

  FoldBackoff backoff;
  // The committer may have seen less than another lane of its group, so at first it has to write.
  for (bool may_be_stale = true;;) {
    seen = shuffle(lanes, seen, committer);
    const Bits total = group_total(slot.extract(seen));
    const bool must_write = total != slot.extract(seen) || may_be_stale || slot.must_write();
    auto found = seen;
    if (!done && lane == committer && must_write)
      found = slot.try_store(seen, slot.replace(seen, total));
    found = shuffle(lanes, found, committer);
    done = done || found == seen;
    seen = found;
    if (__all_sync(lanes, done)) break;

    const bool paused = !settles<Update> && !__isShared(cell) && backoff.pause();
    if (paused && !done && lane == committer) seen = slot.glance();
    may_be_stale = paused && slot.glance_may_be_stale();
  }
  return fold_by_relay(lanes, earlier, slot.extract(seen), update);
}

// Without contention each lane's own first try succeeds, and nobody pays for finding groups.
template <class Bits, class Update, class Ordering>
__device__ Bits warp_loop(Bits* cell, Update update, Ordering ordering) {
  const unsigned lanes = __activemask();
  if (!have_one_ordering(lanes, ordering)) return update_loop(cell, update, ordering);
  const Slot<Bits, Ordering> slot(cell, ordering);
  auto seen = first_look(slot, update);
  const unsigned pending = __ballot_sync(lanes, !try_alone(slot, seen, update));
  if (pending == 0) return slot.extract(seen);
  // Shuffles order no accesses. Without these, a lane could later read a value from before its
  // call.
  __syncwarp(lanes);
  const Bits old =
      fenced(ordering, [&] { return commit_groups(lanes, pending, cell, slot, seen, update); });
  __syncwarp(lanes);
  return old;
}

}  // namespace atomcheck::detail
