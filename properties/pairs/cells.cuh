//: [defaults]
//: arch = "sm_86"
//: space = "global"
//: flags = ["-std=c++17"]
//: expect = "pass"
//: op = "add"
//: [[subject]]
//: name = "inc"
//: function = "atomicInc"
//: type = "unsigned"
//: op = "inc"
//: [[subject]]
//: name = "dec for inc"
//: function = "atomicDec"
//: type = "unsigned"
//: op = "inc"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a typedef"
//: function = "atomicMax"
//: type = "Count"
//: op = "max"
//: [[subject]]
//: name = "a signed enum taken as unsigned"
//: function = "max_of_levels"
//: type = "Level"
//: op = "max"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a saturating add"
//: function = "add_step<true>"
//: type = "unsigned"
//: reference = "saturated"
//: operand-type = "unsigned char"
//: [[subject]]
//: name = "a saturating add with no retry"
//: function = "add_step<false>"
//: type = "unsigned"
//: reference = "saturated"
//: operand-type = "unsigned char"
//: expect = "lost-update"
//: [[subject]]
//: name = "a struct"
//: function = "include_in<true>"
//: type = "Range"
//: fields = ["i32", "i32"]
//: reference = "joined"
//: [[subject]]
//: name = "a struct with swapped members"
//: function = "include_in<false>"
//: type = "Range"
//: fields = ["i32", "i32"]
//: reference = "joined"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a vector"
//: function = "atomicAdd"
//: type = "float4"
//: arch = "sm_90"
//: expect = "flushes-subnormals"
//: [[subject]]
//: name = "a complex sum by parts"
//: function = "add_parts"
//: type = "cuDoubleComplex"
//: [[subject]]
//: name = "a complex product by parts"
//: function = "multiply_parts"
//: type = "cuDoubleComplex"
//: op = "mul"
//: expect = "wrong-value"
//: [[subject]]
//: name = "128 bits"
//: function = "add_wide<true>"
//: type = "unsigned __int128"
//: arch = "sm_90"
//: [[subject]]
//: name = "128 bits with no carry"
//: function = "add_wide<false>"
//: type = "unsigned __int128"
//: arch = "sm_90"
//: expect = "wrong-value"
//: [[subject]]
//: name = "FP8"
//: function = "add_fp8<__NV_E4M3>"
//: type = "__nv_fp8_e4m3"
//: arch = "sm_90"
//: expect = "needs-padding"
//: [[subject]]
//: name = "the other FP8"
//: function = "add_fp8<__NV_E5M2>"
//: type = "__nv_fp8_e4m3"
//: arch = "sm_90"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a short cut that overlooks a lane"
//: function = "add_unless_zero"
//: type = "float4"
//: expect = "wrong-value"
//: [[subject]]
//: name = "a word that is packed with padding"
//: function = "add_repacked"
//: type = "unsigned long long"
// Right and wrong atomics on wide, vector, FP8 and struct cells, and against references.
#include <cuComplex.h>
#include <cuda_fp8.h>

#include "../specimens/update_loops.h"

using Count = long long;
enum class Level : int { low = -1, high = 1 };

__device__ inline Level max_of_levels(Level* cell, Level value) {
  return Level(atomicMax(reinterpret_cast<unsigned*>(cell), static_cast<unsigned>(value)));
}

__device__ inline unsigned saturated(unsigned old, unsigned char step) {
  return old + step < old ? ~0U : old + step;
}

__device__ unsigned limit;

__device__ inline unsigned impure(unsigned old, unsigned char step) {
  return min(old + step, limit);
}

__device__ inline unsigned endless(unsigned old, unsigned char step) {
  while (old != 0) asm volatile("add.u32 %0, %0, %1;" : "+r"(old) : "r"(2U * step));
  return old;
}

template <bool retries>
__device__ unsigned add_step(unsigned* cell, unsigned char step) {
  if (retries) return update_word(cell, [=](unsigned old) { return saturated(old, step); });
  const unsigned old = *static_cast<volatile unsigned*>(cell);
  return atomicCAS(cell, old, saturated(old, step));
}

struct alignas(8) Range {
  int low;
  int high;
};

__device__ inline Range joined(Range old, Range other) {
  return {min(old.low, other.low), max(old.high, other.high)};
}

template <bool in_order>
__device__ void include_in(Range* cell, Range other) {
  update_word(reinterpret_cast<unsigned long long*>(cell), [=](unsigned long long bits) {
    Range range;
    memcpy(&range, &bits, sizeof range);
    range = joined(range, in_order ? other : Range{other.high, other.low});
    memcpy(&bits, &range, sizeof range);
    return bits;
  });
}

__device__ inline void add_parts(cuDoubleComplex* cell, cuDoubleComplex value) {
  atomicAdd(&cell->x, value.x);
  atomicAdd(&cell->y, value.y);
}

__device__ inline void multiply_parts(cuDoubleComplex* cell, cuDoubleComplex value) {
  update_double(&cell->x, [=](double old) { return old * value.x; });
  update_double(&cell->y, [=](double old) { return old * value.y; });
}

#if __CUDA_ARCH__ >= 900
template <bool carries>
__device__ unsigned __int128 add_wide(unsigned __int128* cell, unsigned __int128 value) {
  for (unsigned __int128 old = 0;;) {
    const unsigned __int128 carry =
        ((old + value) ^ old ^ value) & static_cast<unsigned __int128>(1) << 64;
    const unsigned __int128 found = atomicCAS(cell, old, old + value - (carries ? 0 : carry));
    if (found == old) return old;
    old = found;
  }
}
#endif

template <__nv_fp8_interpretation_t format>
__device__ void add_fp8(__nv_fp8_e4m3* cell, __nv_fp8_e4m3 value) {
  const auto widened = [](unsigned char bits) {
    return __half2float(__nv_cvt_fp8_to_halfraw(bits, format));
  };
  update_lane(&cell->__x, [=](unsigned char old) {
    return __nv_cvt_float_to_fp8(widened(old) + widened(value.__x), __NV_SATFINITE, format);
  });
}

__device__ inline void add_unless_zero(float4* cell, float4 value) {
  if (value.x == 0 && value.y == 0 && value.z == 0) return;
  atomicAdd(&cell->x, value.x);
  atomicAdd(&cell->y, value.y);
  atomicAdd(&cell->z, value.z);
  atomicAdd(&cell->w, value.w);
}

// nvcc packs a struct's padding like this, from a register that it never wrote.
__device__ inline unsigned long long add_repacked(unsigned long long* cell,
                                                  unsigned long long value) {
  unsigned long long packed;
  asm("{ .reg .b32 padding; mov.b64 %0, {padding, %1}; }"
      : "=l"(packed)
      : "r"(static_cast<unsigned>(value >> 32)));
  return atomicAdd(cell, packed >> 32 << 32 | static_cast<unsigned>(value));
}
