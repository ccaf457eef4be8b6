// What each op means, short of the arithmetic itself. An Arithmetic supplies that:
//   Bits integer(Format, Op, Bits, Bits)    for add, sub, mul and a div that is not by 0;
//   Bits finite(Format, Op, Scaled, Scaled) for add, mul and div of finite floats other than 0.
#pragma once

#include "model/format.h"
#include "model/semantics.h"
#include "oracle/scaled.h"

namespace atomcheck::oracle::rules {

constexpr Bits extremum(Format format, Op op, Bits left, Bits right, NanRule nan) {
  const bool left_nan = is_nan(format, left);
  const bool right_nan = is_nan(format, right);
  if (left_nan || right_nan) {
    if (nan == NanRule::propagate || left_nan == right_nan) return quiet_nan(format);
    return left_nan ? right : left;
  }
  const bool left_is_less = rank_of(format, left) < rank_of(format, right);
  return left_is_less == (op == Op::min) ? left : right;
}

// These three take operands that are no NaN, and of which at least one is zero or infinite.

constexpr Bits special_sum(Format format, Bits left, Bits right) {
  if (is_zero(format, left) && is_zero(format, right)) return left & right;
  if (is_finite(format, left)) return is_zero(format, right) ? left : right;
  return right == (left ^ sign_bit(format)) ? quiet_nan(format) : left;
}

constexpr Bits special_product(Format format, Bits left, Bits right) {
  const Bits sign = (left ^ right) & sign_bit(format);
  if (is_finite(format, left) && is_finite(format, right)) return sign;
  if (is_zero(format, left) || is_zero(format, right)) return quiet_nan(format);
  return sign | infinity(format);
}

constexpr Bits special_quotient(Format format, Bits left, Bits right) {
  if (magnitude(format, left) == magnitude(format, right)) return quiet_nan(format);
  const Bits sign = (left ^ right) & sign_bit(format);
  return !is_finite(format, left) || is_zero(format, right) ? sign | infinity(format) : sign;
}

constexpr bool is_special(Format format, Bits value) {
  return is_zero(format, value) || !is_finite(format, value);
}

template <typename Arithmetic>
Bits float_result(Format format, Op op, Bits left, Bits right) {
  if (op == Op::sub) {
    op = Op::add;
    right ^= sign_bit(format);
  }
  if (!is_special(format, left) && !is_special(format, right)) {
    return Arithmetic::finite(format, op, to_scaled(format, left), to_scaled(format, right));
  }
  if (is_nan(format, left) || is_nan(format, right)) return quiet_nan(format);
  if (op == Op::add) return special_sum(format, left, right);
  if (op == Op::mul) return special_product(format, left, right);
  return special_quotient(format, left, right);
}

template <typename Arithmetic>
Bits lane_result(Format format, Op op, Bits old, Bits operand, NanRule nan) {
  const bool logical = format == Format::boolean;
  if (is_min_or_max(op)) return extremum(format, op, old, operand, nan);
  if (op == Op::bit_and || (logical && op == Op::mul)) return old & operand;
  if (op == Op::bit_or || (logical && op == Op::add)) return old | operand;
  if (op == Op::bit_xor) return old ^ operand;
  if (is_float(format)) return float_result<Arithmetic>(format, op, old, operand);
  if (op == Op::div && operand == 0) return old;  // any value will do: see is_defined
  return Arithmetic::integer(format, op, old, operand);
}

template <typename Arithmetic>
Bits result(Format format, Op op, Bits old, Bits operand, Bits expected, NanRule nan) {
  if (moves_bits(op)) return op == Op::exch || old == expected ? operand : old;
  if (lanes_of(format) == 1) return lane_result<Arithmetic>(format, op, old, operand, nan);

  const Format half = lane_format(format);
  const auto in_lane = [&](unsigned lane) {
    return lane_result<Arithmetic>(half, op, lane_of(format, old, lane),
                                   lane_of(format, operand, lane), nan);
  };
  return in_lane(0) | in_lane(1) << width_of(half);
}

}  // namespace atomcheck::oracle::rules
