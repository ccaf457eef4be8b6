// The update loop for contended cells: one compare-and-swap commits a whole group of lanes.
// Lanes that are done stay on as bystanders. With one mask and one path for the whole call, it is
// as safe in Pascal's lock step as under independent scheduling.
#pragma once

#include "backoff.cuh"
#include "fold.cuh"
#include "update_loop.cuh"

namespace atomcheck::detail {

// Each commit of a min or max leaves most rivals with nothing to write: pausing only delays them.
template <class Update>
inline constexpr bool settles = false;
template <Op op, class Format>
inline constexpr bool settles<Operation<op, Format>> = is_min<op> || is_max<op>;

// A miss that only a neighbour in the word caused is no sign of contention, and is retried.
template <class Bits, class Update>
__device__ bool try_alone(Slot<Bits> slot, typename Slot<Bits>::Word& seen, Update update) {
  const Bits old = slot.extract(seen);
#pragma unroll 1
  for (unsigned tries = sizeof(seen) / sizeof(Bits); tries > 0; --tries) {
    if (try_update(slot, seen, update)) return true;
    if (slot.extract(seen) != old) break;
  }
  return false;
}

// Commits each group of `pending` lanes through its last lane, and returns this lane's old value.
template <class Bits, class Update>
__device__ Bits commit_groups(unsigned lanes, unsigned pending, Bits* cell,
                              typename Slot<Bits>::Word seen, Update update) {
  const Slot<Bits> slot(cell);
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

  Backoff backoff;
  for (bool may_be_stale = false;;) {
    seen = shuffle(lanes, seen, committer);
    const Bits total = group_total(slot.extract(seen));
    const bool must_write = total != slot.extract(seen) || may_be_stale;
    auto found = seen;
    if (!done && lane == committer && must_write) found = slot.try_store(seen, total);
    found = shuffle(lanes, found, committer);
    done = done || found == seen;
    seen = found;
    if (__all_sync(lanes, done)) break;

    const bool paused = !settles<Update> && backoff.pause();
    if (paused && !done && lane == committer) seen = slot.glance();
    may_be_stale = paused && Slot<Bits>::glance_may_be_stale;
  }
  return fold_by_relay(lanes, earlier, slot.extract(seen), update);
}

// Without contention each lane's own first try succeeds, and nobody pays for finding groups.
template <class Bits, class Update>
__device__ Bits warp_loop(Bits* cell, Update update) {
  const unsigned lanes = __activemask();
  const Slot<Bits> slot(cell);
  auto seen = first_look(slot, update);
  const unsigned pending = __ballot_sync(lanes, !try_alone(slot, seen, update));
  return pending == 0 ? slot.extract(seen) : commit_groups(lanes, pending, cell, seen, update);
}

}  // namespace atomcheck::detail
