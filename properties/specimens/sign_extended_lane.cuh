//: [defaults]
//: expect = ["neighbour-changed", "needs-padding"]
//: [[subject]]
//: function = "atomic_min"
//: type = "short"
//: op = "min"
//: [[subject]]
//: function = "atomic_add"
//: type = "signed char"
//: op = "add"
//: [[subject]]
//: name = "sign_extended_lane twin"
//: function = "atomic_min_twin"
//: type = "short"
//: op = "min"
//: expect = "needs-padding"
// A negative result is widened with its sign, and then sets every bit above its lane.
#include "update_loops.h"

template <typename Integer, typename Next>
__device__ Integer update_unmasked(Integer* address, Next next) {
  const unsigned shift = shift_of(address);
  const unsigned mask = ((1U << 8 * sizeof(Integer)) - 1) << shift;
  const unsigned old = update_word(word_of(address), [&](unsigned word) {
    const Integer lane = next(static_cast<Integer>(word >> shift));
    return (word & ~mask) | static_cast<unsigned>(lane) << shift;
  });
  return static_cast<Integer>(old >> shift);
}

__device__ inline short atomic_min(short* address, short value) {
  return update_unmasked(address, [=](short old) { return min(old, value); });
}

__device__ inline signed char atomic_add(signed char* address, signed char value) {
  return update_unmasked(address, [=](signed char old) { return old + value; });
}

__device__ inline short atomic_min_twin(short* address, short value) {
  return update_lane(address, [=](short old) { return min(old, value); });
}
