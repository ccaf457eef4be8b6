// The one compare-and-swap loop behind every thread-level call that has no native instruction.
#pragma once

#include "slot.cuh"

namespace atomcheck::detail {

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
  auto seen = slot.load();
  while (!try_update(slot, seen, update)) {
  }
  return slot.extract(seen);
}

}  // namespace atomcheck::detail
