// Maps a cell's C++ type to a format. Past this point every value is raw bits, which no compiler
// flag can flush and no missing operator can block.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "../stored_as.cuh"

namespace atomcheck::detail {

// The target's compute capability times ten; 0 in the host pass, where nothing here runs.
#ifdef __CUDA_ARCH__
inline constexpr int target_sm = __CUDA_ARCH__ / 10;
#else
inline constexpr int target_sm = 0;
#endif

// CUDA's 64-bit intrinsics take this type, which std::uint64_t need not be.
using Bits64 = unsigned long long;

template <std::size_t size>
using BitsOfSize = std::conditional_t<
    size == 1, std::uint8_t,
    std::conditional_t<size == 2, std::uint16_t, std::conditional_t<size == 4, unsigned, Bits64>>>;

enum class Kind { unsupported, boolean, integer, floating, pair };

struct Unsupported {
  static constexpr Kind kind = Kind::unsupported;
  using Bits = unsigned;
};

struct Boolean {
  static constexpr Kind kind = Kind::boolean;
  using Bits = std::uint8_t;
};

template <class T>
struct Integer {
  static constexpr Kind kind = Kind::integer;
  using Bits = BitsOfSize<sizeof(T)>;
  using Value = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits>, Bits>;
};

template <class Storage, int fraction_bits>
struct Floating {
  static constexpr Kind kind = Kind::floating;
  using Bits = Storage;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits infinity = (sign - 1) >> fraction_bits << fraction_bits;
  static constexpr Bits one = infinity >> 1 & infinity;
};

template <class LaneFormat>
struct Pair {
  static constexpr Kind kind = Kind::pair;
  using Bits = unsigned;
  using Lane = LaneFormat;
  static constexpr Bits sign = 0x80008000;
};

using F16 = Floating<std::uint16_t, 10>;
using BF16 = Floating<std::uint16_t, 7>;
using F32 = Floating<unsigned, 23>;
using F64 = Floating<Bits64, 52>;

template <class T>
__host__ __device__ auto pick_format() {
  using Stored = typename StoredAs<T>::type;
  constexpr bool writable = !std::is_const_v<T> && !std::is_volatile_v<T>;
  constexpr bool same_layout = sizeof(T) == sizeof(Stored) && alignof(T) >= alignof(Stored);
  if constexpr (!writable || !same_layout || sizeof(T) > 8)
    return Unsupported{};
  else if constexpr (std::is_same_v<Stored, bool>)
    return Boolean{};
  else if constexpr (std::is_integral_v<Stored>)
    return Integer<Stored>{};
  else if constexpr (std::is_same_v<Stored, __half>)
    return F16{};
  else if constexpr (std::is_same_v<Stored, __nv_bfloat16>)
    return BF16{};
  else if constexpr (std::is_same_v<Stored, float>)
    return F32{};
  else if constexpr (std::is_same_v<Stored, double>)
    return F64{};
  else if constexpr (std::is_same_v<Stored, __half2>)
    return Pair<F16>{};
  else if constexpr (std::is_same_v<Stored, __nv_bfloat162>)
    return Pair<BF16>{};
  else
    return Unsupported{};
}

template <class T>
using FormatOf = decltype(pick_format<T>());

template <class T>
using BitsOf = typename FormatOf<T>::Bits;

// Only the pointer decides T, so fetch_add(double_pointer, 1) converts its operand.
template <class T>
using Operand = typename std::enable_if<true, T>::type;

template <class T>
__device__ BitsOf<T> to_bits(const T& value) {
  BitsOf<T> bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Goes through bytes because a wrapper need not have a default constructor.
template <class T>
__device__ T from_bits(BitsOf<T> bits) {
  union Storage {
    __device__ Storage() {}
    T value;
  } storage;
  memcpy(static_cast<void*>(&storage.value), &bits, sizeof bits);
  return storage.value;
}

template <class T>
__device__ BitsOf<T>* as_bits(T* cell) {
  return reinterpret_cast<BitsOf<T>*>(cell);
}

}  // namespace atomcheck::detail
