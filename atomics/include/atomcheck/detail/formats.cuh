// Maps a cell's C++ type to a format. Past this point every value is raw bits, which no compiler
// flag can flush and no missing operator can block.
#pragma once

#include <cuda_fp8.h>

#include "../cells.cuh"
#include "../stored_as.cuh"
#include "bits.cuh"

namespace atomcheck::detail {

// The target's compute capability times ten; 0 in the host pass, where nothing here runs.
#ifdef __CUDA_ARCH__
inline constexpr int target_sm = __CUDA_ARCH__ / 10;
#else
inline constexpr int target_sm = 0;
#endif

// An opaque cell has no arithmetic, but can be replaced as a whole.
enum class Kind { unsupported, opaque, boolean, integer, floating, vector, indexed };

template <Kind format_kind, Size size>
struct BasicFormat {
  static constexpr Kind kind = format_kind;
  using Bits = BitsOfSize<size>;
};

template <class T>
struct Integer : BasicFormat<Kind::integer, sizeof(T)> {
  static constexpr bool is_signed = T(-1) < T(1);
  using Bits = BitsOfSize<sizeof(T)>;
  using Unsigned = Conditional<sizeof(T) == 16, Unsigned128, Bits>;
  using Value = Conditional<sizeof(T) == 16, T, Conditional<is_signed, Signed<Bits>, Bits>>;
};

template <class Bits, int fraction_bits>
struct Floating : BasicFormat<Kind::floating, sizeof(Bits)> {
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits last_exponent = (sign - 1) >> fraction_bits << fraction_bits;
  static constexpr Bits one = last_exponent >> 1 & last_exponent;
  static constexpr unsigned bias = one >> fraction_bits;
  // Greater magnitudes are NaN. E4M3 has no infinity, and numbers go on up to its one NaN.
  static constexpr bool has_infinity = sizeof(Bits) > 1 || fraction_bits == 2;
  static constexpr Bits infinity = has_infinity ? last_exponent : sign - 2;
  static constexpr Bits largest = infinity - has_infinity;
};

// Two halves, each a float or a pair again. Every float is a cell of its own.
template <class HalfFormat>
struct Pair : BasicFormat<Kind::vector, 2 * sizeof(typename HalfFormat::Bits)> {
  using Half = HalfFormat;
};

// The layout of atomcheck::Indexed.
template <class ValueFormat, class IndexFormat, Size size>
struct WithIndex : BasicFormat<Kind::indexed, size> {
  using Value = ValueFormat;
  using Index = IndexFormat;
};

using Unsupported = BasicFormat<Kind::unsupported, 4>;
using E4M3 = Floating<Bits8, 3>;
using E5M2 = Floating<Bits8, 2>;
using F16 = Floating<Bits16, 10>;
using BF16 = Floating<Bits16, 7>;
using F32 = Floating<unsigned, 23>;
using F64 = Floating<Bits64, 52>;

template <class T>
struct Named : Choice<is_integer<T>, Integer<T>, Unsupported> {};

// clang-format off
template <> struct Named<bool>           { using type = BasicFormat<Kind::boolean, 1>; };
template <> struct Named<__nv_fp8_e4m3>  { using type = E4M3; };
template <> struct Named<__nv_fp8_e5m2>  { using type = E5M2; };
template <> struct Named<__half>         { using type = F16; };
template <> struct Named<__nv_bfloat16>  { using type = BF16; };
template <> struct Named<float>          { using type = F32; };
template <> struct Named<double>         { using type = F64; };
template <> struct Named<__half2>        { using type = Pair<F16>; };
template <> struct Named<__nv_bfloat162> { using type = Pair<BF16>; };
template <> struct Named<Half4>          { using type = Pair<Pair<F16>>; };
template <> struct Named<BFloat16x4>     { using type = Pair<Pair<BF16>>; };
template <> struct Named<float2>         { using type = Pair<F32>; };
template <> struct Named<float4>         { using type = Pair<Pair<F32>>; };
template <> struct Named<double2>        { using type = Pair<F64>; };
// clang-format on

template <class T>
__host__ __device__ auto pick_format() {
  using Stored = typename StoredAs<T>::type;
  using Format = typename Named<Stored>::type;
  constexpr bool writable = !is_one_of<T, const T, volatile T>;
  constexpr bool same_layout = sizeof(T) == sizeof(Stored) && alignof(T) >= alignof(Stored);
  if constexpr (!writable || sizeof(T) > 16)
    return Unsupported{};
  else if constexpr (same_layout && Format::kind != Kind::unsupported)
    return Format{};
  else if constexpr (__is_trivially_copyable(T))
    return BasicFormat<Kind::opaque, sizeof(T)>{};
  else
    return Unsupported{};
}

template <class T>
using FormatOf = decltype(pick_format<T>());

template <class Value, class Index>
struct Named<Indexed<Value, Index>>
    : Choice<(FormatOf<Value>::kind == Kind::integer || FormatOf<Value>::kind == Kind::floating) &&
                 is_integer<Index>,
             WithIndex<FormatOf<Value>, FormatOf<Index>, sizeof(Indexed<Value, Index>)>,
             Unsupported> {};

template <class T>
using BitsOf = typename FormatOf<T>::Bits;

// Only the pointer decides T, so fetch_add(double_pointer, 1) converts its operand.
template <class T>
using Operand = Conditional<true, T, void>;

// Where T is narrower than its bits, the rest come from `bits`.
template <class T>
__device__ BitsOf<T> to_bits(const T& value, BitsOf<T> bits = {}) {
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
__device__ BitsOf<T>* as_bits(T* cell) {
  return reinterpret_cast<BitsOf<T>*>(cell);
}

}  // namespace atomcheck::detail
