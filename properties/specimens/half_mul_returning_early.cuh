//: [defaults]
//: type = "Half"
//: format = "f16"
//: op = "mul"
//: [[subject]]
//: function = "atomic_mul"
//: expect = ["wrong-value", "needs-padding"]
//: [[subject]]
//: name = "half_mul_returning_early twin"
//: function = "atomic_mul_twin"
//: expect = "needs-padding"
// Copied from a max, which need not store if the cell is large enough already.
#include "update_loops.h"

__device__ inline Half atomic_mul_twin(Half* address, Half value) {
  return update_half(address, [=](float old) { return old * value; });
}

__device__ inline Half atomic_mul(Half* address, Half value) {
  const Half old = half_from_bits(*static_cast<volatile unsigned short*>(&address->x));
  if (old >= value) return old;
  return atomic_mul_twin(address, value);
}
