// The update loop for contended cells: one compare-and-swap commits a whole group of lanes.
#pragma once

#include "backoff.cuh"
#include "fold.cuh"
#include "update_loop.cuh"

namespace atomcheck::detail {

// Lanes that are done stay in the loop as bystanders. With one mask and one path for the whole
// call, it is as safe in Pascal's lock step as under independent scheduling.
template <class Bits, class Update>
__device__ Bits warp_loop(Bits* cell, Update update) {
  const unsigned lanes = __activemask();
  const Slot<Bits> slot(cell);

  // Without contention each lane's own first try succeeds, and nobody pays for finding groups.
  auto seen = slot.load();
  bool done = try_update(slot, seen, update);
  Bits result = slot.extract(seen);
  const unsigned missed = __ballot_sync(lanes, !done);
  if (missed == 0) return result;

  const unsigned lane = lane_id();
  const unsigned group = lanes_at(cell, missed, lanes);
  const unsigned committer = done ? lane : highest_lane(group);
  const unsigned earlier = done ? 0 : group & lanes_below(lane);
  const bool crowded = is_crowded(lanes, earlier);
  seen = shuffle(lanes, seen, committer);

  for (Backoff backoff;;) {
    const Bits old = fold(lanes, done ? 0 : earlier, crowded, slot.extract(seen), update);
    auto found = seen;
    if (!done && lane == committer) try_update(slot, found, [&](Bits) { return update(old); });
    found = shuffle(lanes, found, committer);
    if (!done && found == seen) {
      result = old;
      done = true;
    }
    if (__all_sync(lanes, done)) return result;
    seen = found;
    if (backoff.pause()) seen = shuffle(lanes, done ? seen : slot.load(), committer);
  }
}

}  // namespace atomcheck::detail
