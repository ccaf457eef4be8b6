//: [defaults]
//: type = "bool"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = ["wrong-value", "needs-padding"]
//: [[subject]]
//: name = "bool_add_as_integer twin"
//: function = "atomic_add_twin"
//: expect = "needs-padding"
// Shares the bytes' loop, so true + true is the byte 2.
#include "update_loops.h"

__device__ inline void atomic_add(bool* address, bool value) {
  update_lane(reinterpret_cast<unsigned char*>(address), [=](unsigned old) { return old + value; });
}

__device__ inline void atomic_add_twin(bool* address, bool value) {
  atomicOr(word_of(address), static_cast<unsigned>(value) << shift_of(address));
}
