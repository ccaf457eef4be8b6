// Raw bits of 1 to 16 bytes, and their halves.
#pragma once

#include "traits.cuh"

namespace atomcheck::detail {

using Bits8 = unsigned char;
using Bits16 = unsigned short;
using Bits64 = unsigned long long;

// Not __int128, which NVRTC and MSVC may lack.
struct alignas(16) Bits128 {
  Bits64 low;
  Bits64 high;
};

__device__ inline bool operator==(Bits128 a, Bits128 b) {
  return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}

__device__ inline bool operator!=(Bits128 a, Bits128 b) {
  return !(a == b);
}

// The narrowest bits that hold `size` bytes.
template <Size size>
using BitsOfSize =
    Conditional<size <= 2, Conditional<size <= 1, Bits8, Bits16>,
                Conditional<size <= 4, unsigned, Conditional<size <= 8, Bits64, Bits128>>>;

template <class Bits>
using Signed = Conditional<sizeof(Bits) <= 2, Conditional<sizeof(Bits) == 1, signed char, short>,
                           Conditional<sizeof(Bits) == 4, int, long long>>;

template <class Bits>
using HalfOf = BitsOfSize<sizeof(Bits) / 2>;

template <class Bits>
__device__ HalfOf<Bits> low_half(Bits bits) {
  if constexpr (is_same<Bits, Bits128>)
    return bits.low;
  else
    return HalfOf<Bits>(bits);
}

template <class Bits>
__device__ HalfOf<Bits> high_half(Bits bits) {
  if constexpr (is_same<Bits, Bits128>)
    return bits.high;
  else
    return HalfOf<Bits>(bits >> 4 * sizeof(Bits));
}

template <class Half, class Bits = BitsOfSize<2 * sizeof(Half)>>
__device__ Bits join(Half low, Half high) {
  if constexpr (is_same<Bits, Bits128>)
    return {low, high};
  else
    return Bits(Bits(high) << 8 * sizeof(Half) | low);
}

__device__ inline Bits64 address_of(const void* pointer) {
  return reinterpret_cast<Bits64>(pointer);
}

}  // namespace atomcheck::detail
