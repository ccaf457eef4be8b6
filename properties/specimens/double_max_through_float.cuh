//: [defaults]
//: type = "double"
//: op = "max"
//: [[subject]]
//: function = "atomic_max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "double_max_through_float twin"
//: function = "atomic_max_twin"
//: expect = "pass"
// Copied from the float overload, fmaxf and all.
#include "update_loops.h"

__device__ inline double atomic_max(double* address, double value) {
  return update_double(address, [=](double old) { return fmaxf(old, value); });
}

__device__ inline double atomic_max_twin(double* address, double value) {
  return update_double(address, [=](double old) { return fmax(old, value); });
}
