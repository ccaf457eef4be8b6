#include "model/format.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

namespace atomcheck {
namespace {

// Also gives the power of two just past the largest finite value, for infinity's bits.
double magnitude_as_double(Format format, Bits value) {
  const int fraction_bits = static_cast<int>(facts(format).fraction_bits);
  const int field = static_cast<int>(magnitude(format, value) >> fraction_bits);
  const Bits fraction = value & (smallest_normal(format) - 1);
  const Bits significand = field == 0 ? fraction : fraction | smallest_normal(format);
  return std::ldexp(static_cast<double>(significand),
                    std::max(field, 1) - exponent_bias(format) - fraction_bits);
}

std::string finite_magnitude_text(Format format, Bits size) {
  const double exact = magnitude_as_double(format, size);
  if (format == Format::f64 || (exact == std::floor(exact) && exact < 1e15)) {
    return fmt::format("{}", exact);
  }
  const double low = (exact + magnitude_as_double(format, size - 1)) / 2;
  const double high = (exact + magnitude_as_double(format, size + 1)) / 2;
  for (int digits = 1;; ++digits) {
    std::string text = fmt::format("{:.{}g}", exact, digits);
    double read_back = 0;
    std::from_chars(text.data(), text.data() + text.size(), read_back);
    if (low < read_back && read_back < high) return text;
  }
}

std::string integer_text(Format format, CellBits value) {
  if (format == Format::boolean && value <= 1) return value == 1 ? "true" : "false";
  const bool negative = facts(format).is_signed && (value >> (width_of(format) - 1) & 1) != 0;
  return negative ? fmt::format("-{}", (0 - value) & cell_mask_of(format))
                  : fmt::format("{}", value);
}

std::string float_text(Format lane, Bits value) {
  if (is_nan(lane, value)) return "NaN";
  const std::string sign = (value & sign_bit(lane)) != 0 ? "-" : "";
  if (!is_finite(lane, value)) return sign + "Inf";
  return sign + finite_magnitude_text(lane, magnitude(lane, value));
}

}  // namespace

std::string to_hex(Format format, CellBits value) {
  return fmt::format("0x{:0{}x}", value, 2 * bytes_of(format));
}

std::string to_decimal(Format format, CellBits value) {
  if (!is_float(format)) return integer_text(format, value);
  std::string text;
  for (unsigned lane = 0; lane < lanes_of(format); ++lane) {
    text += (lane == 0 ? "" : ", ") + float_text(lane_format(format), lane_of(format, value, lane));
  }
  return lanes_of(format) == 1 ? text : "(" + text + ")";
}

std::string describe(Format format, CellBits value) {
  return fmt::format("{} ({})", to_decimal(format, value), to_hex(format, value));
}

}  // namespace atomcheck
