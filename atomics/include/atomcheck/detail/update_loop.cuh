// The one compare-and-swap loop behind every thread-level call that has no native instruction.
#pragma once

#include "apply.cuh"
#include "slot.cuh"

namespace atomcheck::detail {

// A word to start from. It may be stale only if the update will go on to a compare-and-swap.
template <class Slot, class Update>
__device__ typename Slot::Word first_look(Slot slot, Update update) {
  if constexpr (Slot::glance_may_be_stale) {
    const auto guess = slot.glance();
    if (update(guess) != guess) return guess;
  }
  return slot.load();
}

// True if the update took effect on `seen`; otherwise `seen` becomes the word that was found.
// An update that changes nothing takes effect at the read that gave `seen`, and need not write.
template <class Slot, class Update>
__device__ bool try_update(Slot slot, typename Slot::Word& seen, Update update,
                           bool may_be_stale = false) {
  const auto old = slot.extract(seen);
  const auto next = update(old);
  if (next == old && !slot.must_write() && !may_be_stale) return true;
  const auto expected = seen;
  seen = slot.try_store(expected, next);
  return seen == expected;
}

template <class Bits, class Update, class Ordering>
__device__ Bits update_loop(Bits* cell, Update update, Ordering ordering) {
  const Slot<Bits, Ordering> slot(cell, ordering);
  auto seen = first_look(slot, update);
  for (bool may_be_stale = false;;) {
    const auto expected = seen;
    if (try_update(slot, seen, update, may_be_stale)) return slot.extract(seen);
    if constexpr (decltype(slot)::glance_may_be_stale) {
      // Starting from what L1 holds saves the hardware a trip, unless that is what just failed.
      const auto guess = __isGlobal(cell) ? slot.glance() : expected;
      may_be_stale = guess != expected;
      if (may_be_stale) seen = guess;
    }
  }
}

}  // namespace atomcheck::detail
