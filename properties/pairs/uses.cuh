//: [defaults]
//: arch = "sm_86"
//: space = "global"
//: flags = ["-std=c++17"]
//: expect = "pass"
//: type = "unsigned"
//: op = "add"
//: [[subject]]
//: name = "an asm that may be deleted"
//: function = "add_by_asm"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a cas that returns a bool"
//: function = "swapped"
//: op = "cas"
//: [[subject]]
//: name = "stray high bits"
//: function = "add_to_byte"
//: type = "unsigned char"
//: expect = "stray-bits"
//: [[subject]]
//: name = "a 16-bit index"
//: call = "add_at({base}, {index}, {value})"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a mask without its caller"
//: function = "add_after_a_vote"
//: expect = "undefined-behaviour"
//: [[subject]]
//: name = "a global form on shared memory"
//: function = "add_in_global"
//: space = "shared"
//: expect = "out-of-bounds"
//: [[subject]]
//: name = "a NaN that erases the maximum"
//: function = "max_by_select"
//: type = "float"
//: op = "max"
//: expect = "nan-loses-value"
//: [[subject]]
//: name = "a maximum from FLT_MIN"
//: function = "max_from_smallest"
//: type = "float"
//: op = "max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a 64-bit max by halves"
//: function = "max_by_halves"
//: type = "unsigned long long"
//: op = "max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a test and then an exchange"
//: function = "exchange_if_larger"
//: op = "max"
//: expect = "lost-update"
// Calls that are right in one use or one launch, and not in another.
#include <cfloat>

#include "../specimens/update_loops.h"

__device__ inline unsigned add_by_asm(unsigned* cell, unsigned value) {
  unsigned old;
  asm("atom.add.u32 %0, [%1], %2;" : "=r"(old) : "l"(cell), "r"(value));
  return old;
}

__device__ inline bool swapped(unsigned* cell, unsigned expected, unsigned value) {
  return atomicCAS(cell, expected, value) == expected;
}

__device__ inline unsigned add_to_byte(unsigned char* cell, unsigned char value) {
  return 0x100 | update_lane(cell, [=](unsigned char old) { return old + value; });
}

__device__ inline unsigned add_at(unsigned* cells, int index, unsigned value) {
  return atomicAdd(cells + static_cast<unsigned short>(index), value);
}

__device__ inline unsigned add_after_a_vote(unsigned* cell, unsigned value) {
  __syncwarp(1);
  return atomicAdd(cell, value);
}

__device__ inline unsigned add_in_global(unsigned* cell, unsigned value) {
  unsigned old;
  asm volatile("atom.global.add.u32 %0, [%1], %2;" : "=r"(old) : "l"(cell), "r"(value) : "memory");
  return old;
}

__device__ inline float max_by_select(float* cell, float value) {
  return update_float(cell, [=](float old) { return old > value ? old : value; });
}

__device__ inline float max_from_smallest(float* cell, float value) {
  return update_float(cell, [=](float old) { return fmaxf(old, fmaxf(FLT_MIN, value)); });
}

__device__ inline void max_by_halves(unsigned long long* cell, unsigned long long value) {
  auto* const halves = reinterpret_cast<unsigned*>(cell);
  atomicMax(halves + 1, static_cast<unsigned>(value >> 32));
  atomicMax(halves, static_cast<unsigned>(value));
}

__device__ inline void exchange_if_larger(unsigned* cell, unsigned value) {
  if (*cell < value) atomicExch(cell, value);
}
