//: [defaults]
//: type = "float"
//: op = "min"
//: [[subject]]
//: function = "atomic_min"
//: expect = "wrong-return"
//: [[subject]]
//: name = "min_returning_new_value twin"
//: function = "atomic_min_twin"
//: expect = "pass"
// Returns what it stored, where the built-in atomics return what they found.
#include "update_loops.h"

__device__ inline float atomic_min_twin(float* address, float value) {
  return update_float(address, [=](float old) { return fminf(old, value); });
}

__device__ inline float atomic_min(float* address, float value) {
  return fminf(atomic_min_twin(address, value), value);
}
