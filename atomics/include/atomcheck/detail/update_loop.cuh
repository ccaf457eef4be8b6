// The compare-and-swap loops of one thread, for what has no native instruction.
#pragma once

#include "apply.cuh"
#include "backoff.cuh"
#include "slot.cuh"

namespace atomcheck::detail {

template <class Slot, class Update>
__device__ bool leaves_as_it_is(Slot slot, typename Slot::Word seen, Update update) {
  return update(slot.extract(seen)) == slot.extract(seen);
}

// A word to start from. It may be stale only if the update will go on to a compare-and-swap.
template <class Slot, class Update>
__device__ typename Slot::Word first_look(Slot slot, Update update) {
  if (slot.glance_may_be_stale()) {
    const auto guess = slot.glance();
    if (!leaves_as_it_is(slot, guess, update)) return guess;
  }
  return slot.load();
}

// True if the update took effect on `seen`; otherwise `seen` becomes the word that was found.
// An update that changes nothing takes effect at the read that gave `seen`, and need not write.
template <class Slot, class Update>
__device__ bool try_update(Slot slot, typename Slot::Word& seen, Update update,
                           bool may_be_stale = false) {
  const auto expected = seen;
  const auto next = slot.replace(seen, update(slot.extract(seen)));
  if (next != seen || slot.must_write() || may_be_stale) seen = slot.try_store(expected, next);
  return seen == expected;
}

// It has one exit and no first turn of its own. Otherwise ptxas lets the lanes that are done run
// ahead, and a caller's loop round it takes half as long again.
template <class Bits, class Update, class Ordering>
__device__ Bits update_loop(Bits* cell, Update update, Ordering ordering) {
  const Slot<Bits, Ordering> slot(cell, ordering);
  auto seen = first_look(slot, update);
  for (bool may_be_stale = false;;) {
    const auto expected = seen;
    if (try_update(slot, seen, update, may_be_stale)) return slot.extract(seen);
    if (!settles<Update> && slot.glance_may_be_stale()) {
      // Starting from what L1 holds saves the hardware a trip, unless that is what just failed.
      const auto guess = slot.glance();
      may_be_stale = guess != expected;
      if (may_be_stale) seen = guess;
    }
  }
}

// For a lane that commits for its group while the warp waits, so that its rivals are other warps.
// A hot cell takes one commit for each turn, so only the first asks whether there is a change.
template <class Bits, class Update, class Ordering>
__device__ Bits update_loop_with_backoff(Bits* cell, Update update, Ordering ordering) {
  const Slot<Bits, Ordering> slot(cell, ordering);
  auto seen = first_look(slot, update);
  if (!slot.must_write() && leaves_as_it_is(slot, seen, update)) return slot.extract(seen);
  for (RetryBackoff backoff;;) {
    const auto expected = seen;
    seen = slot.try_store(expected, slot.replace(expected, update(slot.extract(expected))));
    if (seen == expected) return slot.extract(seen);
    if (!__isShared(cell) && backoff.pause()) seen = slot.load();
  }
}

}  // namespace atomcheck::detail
