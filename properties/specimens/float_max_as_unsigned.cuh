//: [defaults]
//: type = "float"
//: op = "max"
//: [[subject]]
//: function = "atomic_max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "float_max_as_unsigned twin"
//: function = "atomic_max_twin"
//: expect = "pass"
// Right for positive values only: as unsigned integers, negative floats are the largest.
#include "update_loops.h"

__device__ inline float atomic_max(float* address, float value) {
  return __uint_as_float(atomicMax(reinterpret_cast<unsigned*>(address), __float_as_uint(value)));
}

__device__ inline float atomic_max_twin(float* address, float value) {
  return update_float(address, [=](float old) { return fmaxf(old, value); });
}
