#include "ir/soft_float.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace atomcheck::ir::soft {
namespace {

using Wide = unsigned __int128;

enum class Class : std::uint8_t { finite, infinite, nan };

// significand * 2^exponent. An inexact significand has its lowest bit set, and enough bits above
// that one to round as the exact value would.
struct Number {
  Class kind = Class::finite;
  bool negative = false;
  int exponent = 0;
  Wide significand = 0;

  bool is_zero() const { return kind == Class::finite && significand == 0; }
};

constexpr Number not_a_number{Class::nan};

int length_of(Wide value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  if (high != 0) return 128 - std::countl_zero(high);
  return 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

int subnormal_exponent(Type type) {
  const int bias = static_cast<int>(one(type) >> fraction_bits(type));
  return 1 - bias - fraction_bits(type);
}

Number unpack(Type type, std::uint64_t bits) {
  const bool negative = (bits & sign_bit_of(type)) != 0;
  const std::uint64_t size = magnitude(type, bits);
  if (size > infinity(type)) return not_a_number;
  if (size == infinity(type)) return {Class::infinite, negative};
  const int binade = std::max(static_cast<int>(size >> fraction_bits(type)) - 1, 0);
  return {Class::finite, negative, subnormal_exponent(type) + binade,
          size - binade * smallest_normal(type)};
}

Number with_length(Number number, int length) {
  const int shift = length - length_of(number.significand);
  number.significand <<= shift;
  number.exponent -= shift;
  return number;
}

Wide shift_right_sticky(Wide value, int count) {
  if (count >= 128) return value != 0;
  const Wide kept = value >> count;
  return kept | Wide{(kept << count) != value};
}

bool rounds_outward(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::down : Rounding::up);
}

// The number's size in units of 2^unit, rounded to a whole count.
Wide count_units(const Number& number, int unit, Rounding rounding) {
  const int dropped = unit - number.exponent;
  if (dropped <= 0) return number.significand << -dropped;
  const Wide quarters =
      dropped == 1 ? number.significand << 1 : shift_right_sticky(number.significand, dropped - 2);
  const Wide whole = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  if (rounding == Rounding::nearest_even) return whole + (rest + (whole & 1) > 2);
  return whole + (rest != 0 && rounds_outward(rounding, number.negative));
}

std::uint64_t pack(Type type, Rounding rounding, const Number& number) {
  if (number.kind == Class::nan) return default_nan(type);
  const std::uint64_t sign = number.negative ? sign_bit_of(type) : 0;
  if (number.kind == Class::infinite) return sign | infinity(type);
  if (number.is_zero()) return sign;

  const int top = number.exponent + length_of(number.significand) - 1;
  const int unit = std::max(top - fraction_bits(type), subnormal_exponent(type));
  // The leading bit, and any carry out of the rounding, add themselves to the exponent field.
  const Wide size = (static_cast<Wide>(unit - subnormal_exponent(type)) << fraction_bits(type)) +
                    count_units(number, unit, rounding);
  if (size < infinity(type)) return sign | static_cast<std::uint64_t>(size);
  const bool overflows =
      rounding == Rounding::nearest_even || rounds_outward(rounding, number.negative);
  return sign | (overflows ? infinity(type) : infinity(type) - 1);
}

Number sum(Number a, Number b, Rounding rounding) {
  if (a.kind == Class::nan || b.kind == Class::nan) return not_a_number;
  const bool opposed = a.negative != b.negative;
  if (a.kind == Class::infinite) return b.kind == Class::infinite && opposed ? not_a_number : a;
  if (b.kind == Class::infinite) return b;
  const Number cancelled{Class::finite, rounding == Rounding::down};
  if (a.is_zero()) return b.is_zero() && opposed ? cancelled : b;
  if (b.is_zero()) return a;

  a = with_length(a, 126);
  b = with_length(b, 126);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Wide aligned = shift_right_sticky(b.significand, a.exponent - b.exponent);
  a.significand = opposed ? a.significand - aligned : a.significand + aligned;
  return a.is_zero() ? cancelled : a;
}

Number product(const Number& a, const Number& b) {
  if (a.kind == Class::nan || b.kind == Class::nan) return not_a_number;
  const bool negative = a.negative != b.negative;
  if (a.kind == Class::infinite || b.kind == Class::infinite) {
    return a.is_zero() || b.is_zero() ? not_a_number : Number{Class::infinite, negative};
  }
  return {Class::finite, negative, a.exponent + b.exponent, a.significand * b.significand};
}

Number quotient(Number a, const Number& b) {
  if (a.kind == Class::nan || b.kind == Class::nan) return not_a_number;
  const bool negative = a.negative != b.negative;
  if (b.kind == Class::infinite) {
    return a.kind == Class::infinite ? not_a_number : Number{Class::finite, negative};
  }
  if (a.is_zero()) return b.is_zero() ? not_a_number : Number{Class::finite, negative};
  if (a.kind == Class::infinite || b.is_zero()) return {Class::infinite, negative};

  a = with_length(a, 62 + length_of(b.significand));
  const Wide whole = a.significand / b.significand;
  const bool inexact = whole * b.significand != a.significand;
  return {Class::finite, negative, a.exponent - b.exponent, whole | Wide{inexact}};
}

Number square_root(Number a) {
  if (a.kind == Class::nan || a.is_zero()) return a;
  if (a.negative) return not_a_number;
  if (a.kind == Class::infinite) return a;

  a = with_length(a, 120);
  if (a.exponent % 2 != 0) a = with_length(a, 121);
  Wide root = 0;
  for (Wide bit = Wide{1} << 60; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= a.significand) root |= bit;
  }
  return {Class::finite, false, a.exponent / 2, root | Wide{root * root != a.significand}};
}

}  // namespace

std::uint64_t add(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b) {
  return pack(type, rounding, sum(unpack(type, a), unpack(type, b), rounding));
}

std::uint64_t mul(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b) {
  return pack(type, rounding, product(unpack(type, a), unpack(type, b)));
}

std::uint64_t div(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b) {
  return pack(type, rounding, quotient(unpack(type, a), unpack(type, b)));
}

std::uint64_t fma(Type type, Rounding rounding, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const Number exact = product(unpack(type, a), unpack(type, b));
  return pack(type, rounding, sum(exact, unpack(type, c), rounding));
}

std::uint64_t sqrt(Type type, Rounding rounding, std::uint64_t a) {
  return pack(type, rounding, square_root(unpack(type, a)));
}

std::uint64_t round_to_integer(Type type, Rounding rounding, std::uint64_t a) {
  Number number = unpack(type, a);
  if (number.exponent < 0) {
    number.significand = count_units(number, 0, rounding);
    number.exponent = 0;
  }
  return pack(type, rounding, number);
}

std::uint64_t convert(Type from, Type to, Rounding rounding, std::uint64_t a) {
  return pack(to, rounding, unpack(from, a));
}

std::uint64_t from_integer(Type to, Rounding rounding, bool negative, std::uint64_t size) {
  return pack(to, rounding, {Class::finite, negative, 0, size});
}

std::uint64_t to_integer(Type from, Type to, Rounding rounding, std::uint64_t a) {
  const Number number = unpack(from, a);
  if (number.kind == Class::nan) {
    return from == Type::f64 || width_of(to) == 64 ? sign_bit_of(to) : 0;
  }
  std::uint64_t limit = number.negative ? 0 : mask_of(to);
  if (is_signed(to)) limit = number.negative ? sign_bit_of(to) : sign_bit_of(to) - 1;
  const bool huge = number.kind == Class::infinite || number.exponent > 64;
  const auto size = static_cast<std::uint64_t>(
      huge ? limit : std::min<Wide>(count_units(number, 0, rounding), limit));
  return (number.negative ? 0 - size : size) & mask_of(to);
}

}  // namespace atomcheck::ir::soft
