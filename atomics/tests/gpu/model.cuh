// The host's idea of each operation, sharing no code with the library.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

enum class Op {
  add,
  mul,
  min,
  max,
  min_or_nan,
  max_or_nan,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  div,
  exchange,
  compare_exchange,
  update,
  add_with_caveat,
};

template <class T>
inline constexpr bool is_pair = std::is_same_v<T, __half2> || std::is_same_v<T, __nv_bfloat162>;

template <class T>
__host__ __device__ constexpr bool has(Op op) {
  if (op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor) return std::is_integral_v<T>;
  if (op == Op::sub || op == Op::div) return !std::is_same_v<T, bool>;
  if (op == Op::add_with_caveat) {
    return std::is_same_v<T, float> || (std::is_class_v<T> && sizeof(T) == 2);
  }
  return true;
}

template <class T>
__host__ __device__ std::uint64_t bits_of(T value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
__host__ __device__ T with_bits(std::uint64_t bits) {
  if (std::is_same_v<T, bool>) bits &= 1;
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
double to_double(T value) {
  if constexpr (std::is_class_v<T>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

template <class T>
T from_double(double value) {
  if constexpr (is_pair<T>) {
    const auto lane = from_double<decltype(T::x)>(value);
    return T{lane, lane};
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<long long>(value));
  } else {
    return static_cast<T>(value);
  }
}

// The bits, with all NaNs as one.
template <class T>
std::uint64_t class_of(T value) {
  if constexpr (is_pair<T>) {
    return class_of(value.x) << 32 ^ (class_of(value.y) & 0xffffffff);
  } else {
    return std::isnan(to_double(value)) ? ~std::uint64_t{0} : bits_of(value);
  }
}

inline double float_result(Op op, double a, double b) {
  const bool b_is_less = b < a || (b == a && std::signbit(b));
  if (op == Op::sub) return a - b;
  if (op == Op::mul) return a * b;
  if (op == Op::div) return a / b;
  if (op == Op::add || op == Op::add_with_caveat) return a + b;
  if (std::isnan(a) || std::isnan(b)) {
    return op == Op::min_or_nan || op == Op::max_or_nan ? NAN : std::isnan(a) ? b : a;
  }
  return b_is_less == (op == Op::min || op == Op::min_or_nan) ? b : a;
}

template <class T>
T integer_result(Op op, T a, T b) {
  using Wide = unsigned __int128;
  switch (op) {
    case Op::add: return static_cast<T>(Wide(a) + Wide(b));
    case Op::sub: return static_cast<T>(Wide(a) - Wide(b));
    case Op::mul: return static_cast<T>(Wide(a) * Wide(b));
    case Op::div: return b == 0 ? a : static_cast<T>(__int128{a} / __int128{b});
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    default: return (b < a) == (op == Op::min || op == Op::min_or_nan) ? b : a;
  }
}

// The function that the tests hand to fetch_update. It does not commute with itself.
template <class T>
__host__ __device__ T scramble(T cell, T operand) {
  return with_bits<T>(bits_of(cell) * 5 + bits_of(operand));
}

template <class T>
T model(Op op, T cell, T operand, T expected = {}) {
  if (op == Op::exchange) return operand;
  if (op == Op::compare_exchange) return bits_of(cell) == bits_of(expected) ? operand : cell;
  if (op == Op::update) return scramble(cell, operand);
  if constexpr (is_pair<T>) {
    return T{model(op, cell.x, operand.x), model(op, cell.y, operand.y)};
  } else if constexpr (std::is_integral_v<T>) {
    return integer_result(op, cell, operand);
  } else {
    return from_double<T>(float_result(op, to_double(cell), to_double(operand)));
  }
}
