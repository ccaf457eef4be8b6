//: [defaults]
//: type = "unsigned"
//: op = "mul"
//: [[subject]]
//: function = "atomic_mul"
//: expect = "hang"
//: [[subject]]
//: name = "retry_without_reload twin"
//: function = "atomic_mul_twin"
//: expect = "pass"
// Once another thread has changed the cell, the expected value never comes back.
#include "update_loops.h"

__device__ inline unsigned atomic_mul(unsigned* address, unsigned value) {
  const unsigned old = *address;
  while (atomicCAS(address, old, old * value) != old) {
  }
  return old;
}

__device__ inline unsigned atomic_mul_twin(unsigned* address, unsigned value) {
  return update_word(address, [=](unsigned old) { return old * value; });
}
