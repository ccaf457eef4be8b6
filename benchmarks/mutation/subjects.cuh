//: [defaults]
//: arch = "sm_86"
//: space = "global"
//: name = "{op}<{type}>"
//: function = "loop_{op}"
//: [[subject]]
//: type = ["unsigned char", "short"]
//: op = ["add", "mul", "max"]
//: [[subject]]
//: type = ["signed char", "unsigned short"]
//: op = ["sub", "min"]
//: [[subject]]
//: type = "Half"
//: format = "f16"
//: op = ["add", "max"]
//: [[subject]]
//: type = ["float", "double"]
//: op = ["add", "sub", "mul", "div", "min"]
//: [[subject]]
//: type = ["int", "unsigned long long"]
//: op = ["mul", "max"]
//: [[subject]]
//: function = "native_{op}"
//: name = "native {op}<{type}>"
//: type = ["int", "unsigned long long"]
//: op = ["add", "min", "exch"]
// Correct atomics to be mutated. None is inlined, so the probe that is checked and the probe that
// is proved call the same instructions.
#include "../../properties/specimens/update_loops.h"

template <typename T, typename Next>
__device__ T update(T* address, Next next) {
  if constexpr (sizeof(T) < 4) {
    return update_lane(address, next);
  } else {
    return update_word(address, next);
  }
}

template <typename Next>
__device__ Half update(Half* address, Next next) {
  return update_half(address, next);
}

template <typename Next>
__device__ float update(float* address, Next next) {
  return update_float(address, next);
}

template <typename Next>
__device__ double update(double* address, Next next) {
  return update_double(address, next);
}

__device__ inline float max(Half left, Half right) {
  return fmaxf(left, right);
}

#define SUBJECT(name, body)                          \
  template <typename T>                              \
  __device__ __noinline__ T name(T* cell, T value) { \
    return body;                                     \
  }

SUBJECT(loop_add, update(cell, [=](T old) { return old + value; }))
SUBJECT(loop_sub, update(cell, [=](T old) { return old - value; }))
SUBJECT(loop_mul, update(cell, [=](T old) -> T { return old * value; }))
SUBJECT(loop_div, update(cell, [=](T old) { return old / value; }))
SUBJECT(loop_min, update(cell, [=](T old) { return min(old, value); }))
SUBJECT(loop_max, update(cell, [=](T old) { return max(old, value); }))
SUBJECT(native_add, atomicAdd(cell, value))
SUBJECT(native_min, atomicMin(cell, value))
SUBJECT(native_exch, atomicExch(cell, value))
