//: [defaults]
//: type = "Half"
//: format = "f16"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = ["neighbour-canonicalised", "needs-padding"]
//: [[subject]]
//: name = "half_add_as_packed_add twin"
//: function = "atomic_add_twin"
//: expect = "needs-padding"
// Adds +0 to the other half of the word, which turns a -0 there into +0.
#include "update_loops.h"

__device__ inline void atomic_add(Half* address, Half value) {
  const unsigned pair = static_cast<unsigned>(value.x) << shift_of(address);
  asm volatile("red.add.noftz.f16x2 [%0], %1;" : : "l"(word_of(address)), "r"(pair) : "memory");
}

__device__ inline void atomic_add_twin(Half* address, Half value) {
  update_half(address, [=](float old) { return old + value; });
}
