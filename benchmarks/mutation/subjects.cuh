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
//: [[subject]]
//: function = "fenced_lock"
//: name = "ordered fenced_lock"
//: type = "int"
//: op = "add"
//: [[subject]]
//: function = "acquiring_lock"
//: name = "ordered acquiring_lock"
//: type = "int"
//: op = "add"
//: [[subject]]
//: function = "fenced_add"
//: name = "ordered fenced_add"
//: type = "int"
//: op = "add"
//: order = "acq_rel"
//: [[subject]]
//: function = "acq_rel_add"
//: name = "ordered acq_rel_add"
//: type = "int"
//: op = "add"
//: order = "acq_rel"
//: [[subject]]
//: function = "releasing_loop"
//: name = "ordered releasing_loop"
//: type = "int"
//: op = "add"
//: order = "release"
//: [[subject]]
//: function = "acquiring_add"
//: name = "ordered acquiring_add"
//: type = "int"
//: op = "add"
//: order = "acquire"
//: scope = "system"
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

__device__ int lock_word;

__device__ __noinline__ int fenced_lock(int* cell, int value) {
  while (atomicCAS(&lock_word, 0, 1) != 0) {
  }
  __threadfence();
  const int old = *static_cast<volatile int*>(cell);
  *static_cast<volatile int*>(cell) = old + value;
  __threadfence();
  atomicExch(&lock_word, 0);
  return old;
}

__device__ __noinline__ int acquiring_lock(int* cell, int value) {
  for (int held = 1; held != 0;) {
    asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;"
                 : "=r"(held)
                 : "l"(&lock_word)
                 : "memory");
  }
  const int old = *cell;
  *cell = old + value;
  asm volatile("st.release.gpu.b32 [%0], 0;" ::"l"(&lock_word) : "memory");
  return old;
}

__device__ __noinline__ int fenced_add(int* cell, int value) {
  __threadfence();
  const int old = atomicAdd(cell, value);
  __threadfence();
  return old;
}

#define ORDERED_ADD(name, modifiers)                        \
  __device__ __noinline__ int name(int* cell, int value) {  \
    int old;                                                \
    asm volatile("atom." modifiers ".add.u32 %0, [%1], %2;" \
                 : "=r"(old)                                \
                 : "l"(cell), "r"(value)                    \
                 : "memory");                               \
    return old;                                             \
  }

ORDERED_ADD(acq_rel_add, "acq_rel.gpu")
ORDERED_ADD(acquiring_add, "acquire.sys")

__device__ __noinline__ int releasing_loop(int* cell, int value) {
  int old = *static_cast<volatile int*>(cell);
  for (int assumed = ~old; assumed != old;) {
    assumed = old;
    asm volatile("atom.release.gpu.cas.b32 %0, [%1], %2, %3;"
                 : "=r"(old)
                 : "l"(cell), "r"(assumed), "r"(assumed + value)
                 : "memory");
  }
  return old;
}
