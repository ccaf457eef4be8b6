// Correctly rounded float arithmetic on raw bits. It is PTX because -ftz and --use_fast_math
// rewrite the operators and even __fadd_rn, and because ptxas never fuses an explicit .rn.
#pragma once

#include "op.cuh"

#define ATOMCHECK_BINARY(instruction, constraint, result, a, b) \
  asm(instruction " %0, %1, %2;" : "=" constraint(result) : constraint(a), constraint(b))

namespace atomcheck::detail {

template <Op op>
__device__ Bits64 rounded(F64, Bits64 a_bits, Bits64 b_bits) {
  const double a = __longlong_as_double(a_bits);
  const double b = __longlong_as_double(b_bits);
  double result;
  if constexpr (op == Op::add) ATOMCHECK_BINARY("add.rn.f64", "d", result, a, b);
  if constexpr (op == Op::mul) ATOMCHECK_BINARY("mul.rn.f64", "d", result, a, b);
  if constexpr (op == Op::div) ATOMCHECK_BINARY("div.rn.f64", "d", result, a, b);
  return __double_as_longlong(result);
}

template <Op op>
__device__ unsigned rounded(F32, unsigned a_bits, unsigned b_bits) {
  const float a = __uint_as_float(a_bits);
  const float b = __uint_as_float(b_bits);
  float result;
  if constexpr (op == Op::add) ATOMCHECK_BINARY("add.rn.f32", "f", result, a, b);
  if constexpr (op == Op::mul) ATOMCHECK_BINARY("mul.rn.f32", "f", result, a, b);
  if constexpr (op == Op::div) ATOMCHECK_BINARY("div.rn.f32", "f", result, a, b);
  return __float_as_uint(result);
}

__device__ inline unsigned widen(F16, Bits16 bits) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
  return __float_as_uint(wide);
}

__device__ inline unsigned widen(BF16, Bits16 bits) {
  return unsigned{bits} << 16;
}

__device__ inline Bits16 narrow(F16, unsigned wide) {
  Bits16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(__uint_as_float(wide)));
  return bits;
}

__device__ inline Bits16 narrow(BF16, unsigned wide) {
  if constexpr (target_sm >= 80) {
    Bits16 bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(__uint_as_float(wide)));
    return bits;
  } else {
    const bool is_nan = (wide & ~F32::sign) > F32::infinity;
    const unsigned tie_to_even = 0x7fff + (wide >> 16 & 1);
    return is_nan ? 0x7fff : (wide + tie_to_even) >> 16;
  }
}

// Rounding twice is harmless: f32 has at least two bits more than twice either format's precision.
template <Op op, class Format>
__device__ Bits16 rounded_through_f32(Format format, Bits16 a, Bits16 b) {
  return narrow(format, rounded<op>(F32{}, widen(format, a), widen(format, b)));
}

template <Op op>
__device__ Bits16 rounded(F16 format, Bits16 a, Bits16 b) {
  Bits16 result;
  if constexpr (op == Op::add) ATOMCHECK_BINARY("add.rn.f16", "h", result, a, b);
  if constexpr (op == Op::mul) ATOMCHECK_BINARY("mul.rn.f16", "h", result, a, b);
  if constexpr (op == Op::div) result = rounded_through_f32<op>(format, a, b);
  return result;
}

template <Op op>
__device__ Bits16 rounded(BF16 format, Bits16 a, Bits16 b) {
  if constexpr (target_sm >= 90 && op != Op::div) {
    Bits16 result;
    if constexpr (op == Op::add) ATOMCHECK_BINARY("add.rn.bf16", "h", result, a, b);
    if constexpr (op == Op::mul) ATOMCHECK_BINARY("mul.rn.bf16", "h", result, a, b);
    return result;
  } else {
    return rounded_through_f32<op>(format, a, b);
  }
}

// The hardware's min and max of 16-bit floats ignore NaN, and put -0 below +0.
template <Op op, class Format>
inline constexpr bool has_extremum_instruction =
    target_sm >= 80 && (op == Op::min || op == Op::max) && is_one_of<Format, F16, BF16>;

template <Op op, class Format>
__device__ Bits16 extremum(Format, Bits16 a, Bits16 b) {
  constexpr bool is_f16 = is_same<Format, F16>;
  Bits16 result;
  if constexpr (op == Op::min && is_f16) ATOMCHECK_BINARY("min.f16", "h", result, a, b);
  if constexpr (op == Op::max && is_f16) ATOMCHECK_BINARY("max.f16", "h", result, a, b);
  if constexpr (op == Op::min && !is_f16) ATOMCHECK_BINARY("min.bf16", "h", result, a, b);
  if constexpr (op == Op::max && !is_f16) ATOMCHECK_BINARY("max.bf16", "h", result, a, b);
  return result;
}

// FP8 has no arithmetic, and its conversions come only with sm_89.
template <int fraction_bits>
__device__ unsigned widen(Floating<Bits8, fraction_bits> format, Bits8 bits) {
  using Format = decltype(format);
  if constexpr (target_sm >= 89) {
    unsigned pair;
    if constexpr (is_same<Format, E4M3>)
      asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(Bits16{bits}));
    if constexpr (is_same<Format, E5M2>)
      asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(pair) : "h"(Bits16{bits}));
    return widen(F16{}, low_half(pair));
  }
  const unsigned magnitude = bits & ~Format::sign;
  const unsigned sign = unsigned(bits & Format::sign) << 24;
  // With f32's bias these bits are too small by a power of two, subnormals included.
  constexpr unsigned scale = (2 * F32::bias - Format::bias) << 23;
  // Infinity and NaN are scaled too. Given a branch on the operand, nvcc would write each loop
  // round it twice, and a warp would run both.
  const unsigned not_finite = magnitude > Format::largest ? F32::infinity : 0;
  return rounded<Op::mul>(F32{}, sign | not_finite | magnitude << (23 - fraction_bits), scale);
}

// Saturates, as CUDA's conversions to FP8 do.
template <int fraction_bits>
__device__ Bits8 narrow(Floating<Bits8, fraction_bits> format, unsigned wide) {
  using Format = decltype(format);
  if constexpr (target_sm >= 89) {
    Bits16 pair;
    const float value = __uint_as_float(wide);
    if constexpr (is_same<Format, E4M3>)
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
    if constexpr (is_same<Format, E5M2>)
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(pair) : "f"(value));
    return low_half(pair);
  }
  constexpr int dropped = 23 - fraction_bits;
  constexpr unsigned rebias = (F32::bias - Format::bias) << 23;
  constexpr unsigned smallest_normal = rebias + (1 << 23);
  constexpr unsigned anchor = smallest_normal + (dropped << 23);  // its ulp is the subnormals' step
  const unsigned magnitude = wide & ~F32::sign;
  if (magnitude > F32::infinity) return 0x7f;
  const unsigned tie_to_even = (1 << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
  const unsigned nearest = magnitude < smallest_normal
                               ? rounded<Op::add>(F32{}, magnitude, anchor) - anchor
                               : (magnitude - rebias + tie_to_even) >> dropped;
  return (wide >> 24 & Format::sign) | min(nearest, unsigned{Format::largest});
}

template <Op op, int fraction_bits>
__device__ Bits8 rounded(Floating<Bits8, fraction_bits> format, Bits8 a, Bits8 b) {
  return narrow(format, rounded<op>(F32{}, widen(format, a), widen(format, b)));
}

}  // namespace atomcheck::detail

#undef ATOMCHECK_BINARY
