// Finite floats as an integer times a power of two, and floats in order of their values.
#pragma once

#include <cstdint>

#include "model/format.h"

namespace atomcheck::oracle {

struct Scaled {
  bool negative = false;
  std::uint64_t significand = 0;
  int exponent = 0;
};

// The bits of a significand, with the hidden one.
constexpr int precision_of(Format format) {
  return static_cast<int>(facts(format).fraction_bits) + 1;
}

// The smallest subnormal is two to this power.
constexpr int least_exponent(Format format) {
  return 2 - exponent_bias(format) - precision_of(format);
}

constexpr Scaled to_scaled(Format format, Bits finite) {
  const int field = static_cast<int>(magnitude(format, finite) >> facts(format).fraction_bits);
  const Bits fraction = finite & (smallest_normal(format) - 1);
  const bool negative = (finite & sign_bit(format)) != 0;
  if (field == 0) return {negative, fraction, least_exponent(format)};
  return {negative, fraction | smallest_normal(format), least_exponent(format) + field - 1};
}

// Grows with the value, in any lane format, and puts -0 just below +0. Not for NaNs.
constexpr Bits rank_of(Format format, Bits value) {
  if (!facts(format).is_signed) return value;
  const bool reversed = is_float(format) && (value & sign_bit(format)) != 0;
  return value ^ (reversed ? mask_of(format) : sign_bit(format));
}

}  // namespace atomcheck::oracle
