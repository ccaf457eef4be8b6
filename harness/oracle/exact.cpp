// The reference arithmetic: each result is an exact fraction, which one routine rounds.
#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "oracle/oracle.h"
#include "oracle/rules.h"

namespace atomcheck::oracle {
namespace {

namespace mp = boost::multiprecision;
using Integer = mp::number<mp::cpp_int_backend<>, mp::et_off>;

// numerator / denominator * 2^exponent, with a positive denominator.
struct Fraction {
  Integer numerator;
  Integer denominator;
  int exponent;
};

Integer power_of_two(int exponent) {
  return Integer(1) << exponent;
}

struct Division {
  Integer quotient;
  Integer remainder;
  Integer divisor;
};

// How many times 2^unit goes into the magnitude of `value`.
Division divide_by_unit(const Fraction& value, int unit) {
  const Integer dividend = abs(value.numerator) << std::max(value.exponent - unit, 0);
  const Integer divisor = value.denominator << std::max(unit - value.exponent, 0);
  return {dividend / divisor, dividend % divisor, divisor};
}

int floor_log2(const Fraction& value) {
  const int at_most = static_cast<int>(msb(abs(value.numerator))) -
                      static_cast<int>(msb(value.denominator)) + value.exponent;
  return divide_by_unit(value, at_most).quotient == 0 ? at_most - 1 : at_most;
}

Bits round_exact(Format format, const Fraction& value) {
  if (value.numerator == 0) return 0;
  const int unit = std::max(floor_log2(value) + 1 - precision_of(format), least_exponent(format));
  auto [units, remainder, divisor] = divide_by_unit(value, unit);
  if (2 * remainder > divisor || (2 * remainder == divisor && units % 2 == 1)) ++units;

  // The hidden bit, and a carry out of the significand, both land in the exponent field.
  const Integer size = Integer(unit - least_exponent(format)) * smallest_normal(format) + units;
  const Bits sign = value.numerator < 0 ? sign_bit(format) : 0;
  return sign | (size < infinity(format) ? size.convert_to<Bits>() : infinity(format));
}

Integer integer_value(Format format, Bits bits) {
  const bool negative = facts(format).is_signed && (bits & sign_bit(format)) != 0;
  return Integer(bits) - (negative ? power_of_two(static_cast<int>(width_of(format))) : 0);
}

Bits wrap(Format format, const Integer& value) {
  const Integer modulus = format == Format::boolean ? Integer(2) : Integer(mask_of(format)) + 1;
  return ((value % modulus + modulus) % modulus).convert_to<Bits>();
}

Fraction exact_result(Op op, Scaled left, Scaled right) {
  const Integer first = Integer(left.significand) * (left.negative ? -1 : 1);
  const Integer second = Integer(right.significand) * (right.negative ? -1 : 1);
  if (op == Op::mul) return {first * second, 1, left.exponent + right.exponent};
  if (op == Op::div) return {first * second.sign(), abs(second), left.exponent - right.exponent};
  const int unit = std::min(left.exponent, right.exponent);
  return {first * power_of_two(left.exponent - unit) + second * power_of_two(right.exponent - unit),
          1, unit};
}

struct ExactArithmetic {
  static Bits integer(Format format, Op op, Bits old, Bits operand) {
    const Integer left = integer_value(format, old);
    const Integer right = integer_value(format, operand);
    if (op == Op::add) return wrap(format, left + right);
    if (op == Op::sub) return wrap(format, left - right);
    return wrap(format, op == Op::mul ? left * right : left / right);
  }

  static Bits finite(Format format, Op op, Scaled left, Scaled right) {
    return round_exact(format, exact_result(op, left, right));
  }
};

}  // namespace

Bits apply_exact(Format format, Op op, Bits old, Bits operand, Bits expected, NanRule nan) {
  return rules::result<ExactArithmetic>(format, op, old, operand, expected, nan);
}

bool is_tiny(Format format, Op op, Bits old, Bits operand) {
  const Bits rounded = magnitude(format, apply(format, op, old, operand));
  if (rounded > smallest_normal(format)) return false;
  const bool sum = op == Op::add || op == Op::sub;
  if (sum || rules::is_special(format, old) || rules::is_special(format, operand)) {
    return is_subnormal(format, rounded);  // nothing was rounded off
  }
  const Fraction exact = exact_result(op, to_scaled(format, old), to_scaled(format, operand));
  return floor_log2(exact) < 1 - exponent_bias(format);
}

}  // namespace atomcheck::oracle
