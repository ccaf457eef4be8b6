// The arithmetic that apply() uses: fixed-width integers, with a sticky bit for what they drop.
#include <algorithm>
#include <bit>
#include <utility>

#include "oracle/oracle.h"
#include "oracle/rules.h"

namespace atomcheck::oracle {
namespace {

using Wide = __uint128_t;

// Significands are worked on with their leading bit here: room for a carry above, and for more
// than the three bits that rounding needs below.
constexpr int leading_bit = 61;

Scaled normalised(Scaled value) {
  const int shift = std::countl_zero(value.significand) - (63 - leading_bit);
  return {value.negative, value.significand << shift, value.exponent - shift};
}

// Sets the lowest bit if any bit is lost.
std::uint64_t shift_sticky(std::uint64_t value, int count) {
  const int shift = std::min(count, 63);
  const std::uint64_t kept = value >> shift;
  return kept | static_cast<std::uint64_t>(kept << shift != value);
}

// Takes a significand below 2^63.
Bits round_sticky(Format format, Scaled value) {
  if (value.significand == 0) return 0;
  const int length = 64 - std::countl_zero(value.significand);
  const int unit = std::max(value.exponent + length - precision_of(format), least_exponent(format));
  const int excess = unit - 2 - value.exponent;
  const std::uint64_t quarters =
      excess > 0 ? shift_sticky(value.significand, excess) : value.significand << -excess;
  const std::uint64_t units = (quarters + 1 + ((quarters >> 2) & 1)) >> 2;

  const auto binades = static_cast<Bits>(unit - least_exponent(format));
  const Bits size = (binades << facts(format).fraction_bits) + units;
  return (value.negative ? sign_bit(format) : 0) | std::min(size, infinity(format));
}

Scaled sticky_sum(Scaled large, Scaled small) {
  if (std::pair(large.exponent, large.significand) < std::pair(small.exponent, small.significand)) {
    std::swap(large, small);
  }
  const std::uint64_t aligned = shift_sticky(small.significand, large.exponent - small.exponent);
  large.significand += large.negative == small.negative ? aligned : 0 - aligned;
  return large;
}

Scaled sticky_product(Scaled left, Scaled right) {
  const Wide product = Wide{left.significand} * right.significand;
  const bool inexact = static_cast<std::uint64_t>(product) != 0;
  return {left.negative != right.negative,
          static_cast<std::uint64_t>(product >> 64) | static_cast<std::uint64_t>(inexact),
          left.exponent + right.exponent + 64};
}

Scaled sticky_quotient(Scaled left, Scaled right) {
  const Wide dividend = Wide{left.significand} << leading_bit;
  const auto quotient = static_cast<std::uint64_t>(dividend / right.significand);
  const bool inexact = Wide{quotient} * right.significand != dividend;
  return {left.negative != right.negative, quotient | static_cast<std::uint64_t>(inexact),
          left.exponent - right.exponent - leading_bit};
}

Bits truncated_quotient(Format format, Bits left, Bits right) {
  const Bits sign = facts(format).is_signed ? sign_bit(format) : 0;
  const auto size = [&](Bits value) {
    return (value & sign) == 0 ? value : (0 - value) & mask_of(format);
  };
  const Bits quotient = size(left) / size(right);
  return ((left ^ right) & sign) == 0 ? quotient : 0 - quotient;
}

struct FastArithmetic {
  static Bits integer(Format format, Op op, Bits old, Bits operand) {
    if (op == Op::add) return (old + operand) & mask_of(format);
    if (op == Op::sub) return (old - operand) & mask_of(format);
    if (op == Op::mul) return (old * operand) & mask_of(format);
    return truncated_quotient(format, old, operand) & mask_of(format);
  }

  // Flattened, so that each fact about the format is looked up once.
  [[gnu::flatten]] static Bits finite(Format format, Op op, Scaled old, Scaled operand) {
    const Scaled left = normalised(old);
    const Scaled right = normalised(operand);
    if (op == Op::add) return round_sticky(format, sticky_sum(left, right));
    if (op == Op::mul) return round_sticky(format, sticky_product(left, right));
    return round_sticky(format, sticky_quotient(left, right));
  }
};

}  // namespace

Bits apply(Format format, Op op, Bits old, Bits operand, Bits expected, NanRule nan) {
  return rules::result<FastArithmetic>(format, op, old, operand, expected, nan);
}

bool is_defined(Format format, Op op, Bits old, Bits operand) {
  if (op != Op::div || is_float(format)) return true;
  const bool overflows =
      facts(format).is_signed && old == sign_bit(format) && operand == mask_of(format);
  return operand != 0 && !overflows;
}

std::optional<Bits> saturated(Format format, Op op, Bits old, Bits operand, Bits result) {
  if (!facts(format).may_saturate || magnitude(format, result) != infinity(format)) return {};
  // Without an infinity, those bits are also what an invalid operation gives.
  const bool invalid = is_nan(format, old) || is_nan(format, operand) ||
                       (op == Op::div && is_zero(format, old) && is_zero(format, operand));
  if (invalid && !facts(format).has_infinity) return {};
  return result - 1;
}

Bits from_scaled(Format format, std::int64_t significand, int exponent) {
  const bool negative = significand < 0;
  const auto bits = static_cast<std::uint64_t>(significand);
  const std::uint64_t size = negative ? 0 - bits : bits;
  if (!is_float(format)) {
    if (exponent <= -64 || exponent >= 64) return 0;
    const std::uint64_t scaled = exponent < 0 ? size >> -exponent : size << exponent;
    return (negative ? 0 - scaled : scaled) & (format == Format::boolean ? 1 : mask_of(format));
  }
  // Beyond this, every format has long since overflowed or underflowed.
  constexpr int reach = 2048;
  const auto excess = static_cast<int>(size >> 63);
  return round_sticky(format,
                      {negative, size >> excess, std::clamp(exponent, -reach, reach) + excess});
}

}  // namespace atomcheck::oracle
