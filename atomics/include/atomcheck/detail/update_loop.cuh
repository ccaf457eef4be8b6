// The one compare-and-swap loop behind every thread-level call that has no native instruction.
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
                           bool writes_anyway = false) {
  const auto expected = seen;
  const auto next = slot.replace(seen, update(slot.extract(seen)));
  if (next != seen || slot.must_write() || writes_anyway) seen = slot.try_store(expected, next);
  return seen == expected;
}

// It has one exit and no first turn of its own. Otherwise ptxas lets the lanes that are done run
// ahead, and a caller's loop round it takes half as long again.
template <class Pauses = NoBackoff, class Bits, class Update, class Ordering>
__device__ Bits update_loop(Bits* cell, Update update, Ordering ordering) {
  const Slot<Bits, Ordering> slot(cell, ordering);
  // Such a loop turns so quickly and so often that the test for no change costs more than it saves.
  const bool always_writes = keeps_changing<Update> && shares_word<Bits> && __isShared(cell);
  auto seen = first_look(slot, update);
  Pauses pauses;
  for (bool may_be_stale = false;;) {
    const auto expected = seen;
    if (try_update(slot, seen, update, always_writes || may_be_stale)) return slot.extract(seen);
    if constexpr (!is_same<Pauses, NoBackoff>) {
      if (__isGlobal(cell) && pauses.pause()) seen = slot.load();
    } else if (keeps_changing<Update> && slot.glance_may_be_stale()) {
      // Starting from what L1 holds saves the hardware a trip, unless that is what just failed.
      const auto guess = slot.glance();
      may_be_stale = guess != expected;
      if (may_be_stale) seen = guess;
    }
  }
}

}  // namespace atomcheck::detail
