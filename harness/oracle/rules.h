// The math over which the op table's steps run in the oracle, short of the arithmetic itself. An
// Arithmetic supplies that:
//   Bits integer(Format, Op, Bits, Bits)    for add, sub, mul and a div that is not by 0;
//   Bits finite(Format, Op, Scaled, Scaled) for add, mul and div of finite floats other than 0.
#pragma once

#include <stdexcept>

#include "model/format.h"
#include "model/semantics.h"
#include "oracle/oracle.h"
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
struct LaneMath {
  Format format;
  NanRule nan;

  // A bool's sum and product are logical.
  Bits add(Bits a, Bits b) const { return format == Format::boolean ? a | b : of(Op::add, a, b); }
  Bits mul(Bits a, Bits b) const { return format == Format::boolean ? a & b : of(Op::mul, a, b); }
  Bits sub(Bits a, Bits b) const { return of(Op::sub, a, b); }
  // For an integer divided by 0, any value will do: see is_defined.
  Bits div(Bits a, Bits b) const { return b == 0 && !is_float(format) ? a : of(Op::div, a, b); }
  Bits min(Bits a, Bits b) const { return extremum(format, Op::min, a, b, nan); }
  Bits max(Bits a, Bits b) const { return extremum(format, Op::max, a, b, nan); }
  static Bits bit_and(Bits a, Bits b) { return a & b; }
  static Bits bit_or(Bits a, Bits b) { return a | b; }
  static Bits bit_xor(Bits a, Bits b) { return a ^ b; }
  Bits number(int value) const { return from_scaled(format, value); }
  static bool equal(Bits a, Bits b) { return a == b; }
  static bool less(Bits a, Bits b) { return a < b; }
  static Bits select(bool condition, Bits a, Bits b) { return condition ? a : b; }

 private:
  [[gnu::always_inline]] Bits of(Op op, Bits a, Bits b) const {
    return is_float(format) ? float_result<Arithmetic>(format, op, a, b)
                            : Arithmetic::integer(format, op, a, b);
  }
};

template <typename Arithmetic>
Bits result(Format format, Op op, Bits old, Bits operand, Bits expected, NanRule nan) {
  using Math = LaneMath<Arithmetic>;
  const auto step = step_of<Math, Bits>(op);
  if (step == nullptr) throw std::logic_error("the op has no step on lanes");
  const Math math{lane_format(format), nan};
  if (math.format == format || moves_bits(op)) return step(math, old, operand, expected);

  Bits lanes = 0;
  for (unsigned shift = 0; shift < width_of(format); shift += width_of(math.format)) {
    const auto lane = [&](Bits value) { return value >> shift & mask_of(math.format); };
    lanes |= step(math, lane(old), lane(operand), 0) << shift;
  }
  return lanes;
}

}  // namespace atomcheck::oracle::rules
