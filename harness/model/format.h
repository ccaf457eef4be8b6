// The number formats that a cell can hold, and facts about their bit patterns.
#pragma once

#include <cstdint>
#include <string>

#include "model/format_table.h"

namespace atomcheck {

// A value of up to 8 bytes as its raw bits, zero-extended. All arithmetic is done on these.
using Bits = std::uint64_t;

// The same for a whole cell or operand, which may be wider.
using CellBits = __uint128_t;
inline constexpr unsigned max_cell_bytes = sizeof(CellBits);

constexpr const FormatFacts& facts(Format format) {
  return format_table[static_cast<std::size_t>(format)];
}

constexpr unsigned bytes_of(Format format) {
  return facts(format).bytes;
}
constexpr unsigned width_of(Format format) {
  return 8 * bytes_of(format);
}
constexpr bool is_float(Format format) {
  return facts(format).fraction_bits != 0;
}
constexpr Format lane_format(Format format) {
  return facts(format).lane;
}
constexpr unsigned lanes_of(Format format) {
  return lane_format(format) == format ? 1 : bytes_of(format) / bytes_of(lane_format(format));
}
// Its two lanes are the halves of one number.
constexpr bool is_wide_integer(Format format) {
  return !is_float(format) && bytes_of(format) > sizeof(Bits);
}

constexpr CellBits cell_mask_of(Format format) {
  return ~CellBits{0} >> (128 - width_of(format));
}
// The low 64 bits of that.
constexpr Bits mask_of(Format format) {
  return ~Bits{0} >> ((64 - width_of(format)) & 63);
}

constexpr Bits lane_of(Format format, CellBits value, unsigned lane) {
  const Format part = lane_format(format);
  return static_cast<Bits>(value >> (lane * width_of(part))) & mask_of(part);
}

// From here to the texts, a format is a lane format.

constexpr Bits sign_bit(Format format) {
  return Bits{1} << (width_of(format) - 1);
}
constexpr Bits magnitude(Format format, Bits value) {
  return value & (sign_bit(format) - 1);
}
constexpr Bits smallest_normal(Format format) {
  return Bits{1} << facts(format).fraction_bits;
}
// The magnitude just past the largest number. In a format with no infinity that is the NaN.
constexpr Bits infinity(Format format) {
  return sign_bit(format) - (facts(format).has_infinity ? smallest_normal(format) : 1);
}

constexpr int exponent_bias(Format format) {
  return static_cast<int>(infinity(format) >> (facts(format).fraction_bits + 1));
}

constexpr Bits quiet_nan(Format format) {
  return infinity(format) | smallest_normal(format) >> 1;
}

constexpr bool is_nan(Format format, Bits value) {
  if (!is_float(format) || magnitude(format, value) < infinity(format)) return false;
  return magnitude(format, value) > infinity(format) || !facts(format).has_infinity;
}

constexpr bool is_finite(Format format, Bits value) {
  return !is_float(format) || magnitude(format, value) < infinity(format);
}

constexpr bool is_zero(Format format, Bits value) {
  return (is_float(format) ? magnitude(format, value) : value) == 0;
}

constexpr bool is_subnormal(Format format, Bits value) {
  return is_float(format) && !is_zero(format, value) &&
         magnitude(format, value) < smallest_normal(format);
}

// "0x3c00", padded to the format's width. Packed formats too.
std::string to_hex(Format format, CellBits value);

// "1.5", "-0", "NaN", "(1, 2)": the shortest text that tells the value from its neighbours.
std::string to_decimal(Format format, CellBits value);

// "1 (0x3c00)".
std::string describe(Format format, CellBits value);

}  // namespace atomcheck
