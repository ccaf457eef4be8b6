// IEEE arithmetic on raw bits, in every float type and rounding mode. Each result is rounded once.
// Operands are already cut to their type's width, and a NaN result is `default_nan`.
#pragma once

#include <cstdint>

#include "ir/evaluate.h"

namespace atomcheck::ir::soft {

constexpr int fraction_bits(Type type) {
  switch (type) {
    case Type::f16: return 10;
    case Type::bf16: return 7;
    case Type::f32: return 23;
    default: return 52;
  }
}

constexpr std::uint64_t magnitude(Type type, std::uint64_t bits) {
  return bits & (sign_bit_of(type) - 1);
}
constexpr std::uint64_t smallest_normal(Type type) {
  return std::uint64_t{1} << fraction_bits(type);
}
constexpr std::uint64_t infinity(Type type) {
  return sign_bit_of(type) - smallest_normal(type);
}
constexpr std::uint64_t one(Type type) {
  return (infinity(type) >> 1) & infinity(type);
}
constexpr bool is_nan(Type type, std::uint64_t bits) {
  return magnitude(type, bits) > infinity(type);
}
constexpr std::uint64_t default_nan(Type type) {
  return type == Type::f64 ? 0xfff8'0000'0000'0000 : sign_bit_of(type) - 1;
}

std::uint64_t add(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b);
std::uint64_t mul(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b);
std::uint64_t div(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b);
std::uint64_t fma(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b, std::uint64_t c);
std::uint64_t sqrt(Type type, Rounding rounding, std::uint64_t a);
std::uint64_t round_to_integer(Type type, Rounding rounding, std::uint64_t a);

std::uint64_t convert(Type from, Type to, Rounding rounding, std::uint64_t a);
std::uint64_t from_integer(Type to, Rounding rounding, bool negative, std::uint64_t size);
std::uint64_t to_integer(Type from, Type to, Rounding rounding, std::uint64_t a);

}  // namespace atomcheck::ir::soft
