// The number formats that a cell can hold, and facts about their bit patterns.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace atomcheck {

// A value as its raw bits, zero-extended.
using Bits = std::uint64_t;

enum class Format : std::uint8_t {
  f16,
  bf16,
  f32,
  f64,
  f16x2,
  bf16x2,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  boolean
};

struct FormatFacts {
  unsigned bytes;
  Format lane;             // the format itself, unless it is packed
  unsigned fraction_bits;  // of a lane; 0 for integers
  bool is_signed;
};

// Not local to facts(), which would then build it anew on every call.
inline constexpr std::array<FormatFacts, 15> format_facts{{
    {2, Format::f16, 10, true},
    {2, Format::bf16, 7, true},
    {4, Format::f32, 23, true},
    {8, Format::f64, 52, true},
    {4, Format::f16, 10, true},
    {4, Format::bf16, 7, true},
    {1, Format::i8, 0, true},
    {1, Format::u8, 0, false},
    {2, Format::i16, 0, true},
    {2, Format::u16, 0, false},
    {4, Format::i32, 0, true},
    {4, Format::u32, 0, false},
    {8, Format::i64, 0, true},
    {8, Format::u64, 0, false},
    {1, Format::boolean, 0, false},
}};

constexpr FormatFacts facts(Format format) {
  return format_facts[static_cast<std::size_t>(format)];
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
  return lane_format(format) == format ? 1 : 2;
}
constexpr Bits mask_of(Format format) {
  return ~Bits{0} >> (64 - width_of(format));
}

constexpr Bits lane_of(Format format, Bits value, unsigned lane) {
  return (value >> (lane * width_of(lane_format(format)))) & mask_of(lane_format(format));
}

// The rest of this file takes lane formats.

constexpr Bits sign_bit(Format format) {
  return Bits{1} << (width_of(format) - 1);
}
constexpr Bits magnitude(Format format, Bits value) {
  return value & (sign_bit(format) - 1);
}
constexpr Bits smallest_normal(Format format) {
  return Bits{1} << facts(format).fraction_bits;
}
constexpr Bits infinity(Format format) {
  return sign_bit(format) - smallest_normal(format);
}

constexpr int exponent_bias(Format format) {
  return static_cast<int>(infinity(format) >> (facts(format).fraction_bits + 1));
}

constexpr Bits quiet_nan(Format format) {
  return infinity(format) | smallest_normal(format) >> 1;
}

constexpr bool is_nan(Format format, Bits value) {
  return is_float(format) && magnitude(format, value) > infinity(format);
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
std::string to_hex(Format format, Bits value);

// "1.5", "-0", "NaN", "(1, 2)": the shortest text that tells the value from its neighbours.
std::string to_decimal(Format format, Bits value);

// "1 (0x3c00)".
std::string describe(Format format, Bits value);

}  // namespace atomcheck
