// The one compare-and-swap loop behind every thread-level call that has no native instruction.
#pragma once

#include "slot.cuh"

namespace atomcheck::detail {

// A word to start from. It may be stale only if the update will go on to a compare-and-swap.
template <class Bits, class Update>
__device__ typename Slot<Bits>::Word first_look(Slot<Bits> slot, Update update) {
  if constexpr (Slot<Bits>::glance_may_be_stale) {
    const Bits guess = slot.glance();
    if (update(guess) != guess) return guess;
  }
  return slot.load();
}

// True if the update took effect on `seen`; otherwise `seen` becomes the word that was found.
// An update that changes nothing takes effect at the read that gave `seen`, and writes nothing.
template <class Bits, class Update>
__device__ bool try_update(Slot<Bits> slot, typename Slot<Bits>::Word& seen, Update update) {
  const Bits old = slot.extract(seen);
  const Bits next = update(old);
  if (next == old) return true;
  const auto expected = seen;
  seen = slot.try_store(expected, next);
  return seen == expected;
}

template <class Bits, class Update>
__device__ Bits update_loop(Bits* cell, Update update) {
  const Slot<Bits> slot(cell);
  auto seen = first_look(slot, update);
  while (!try_update(slot, seen, update)) {
  }
  return slot.extract(seen);
}

}  // namespace atomcheck::detail
