#include "generate/value_classes.h"

#include <algorithm>
#include <bit>

#include "model/fields.h"
#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

__extension__ using Wide = __int128;

int exponent_field(Format lane, Bits value) {
  return static_cast<int>(magnitude(lane, value) >> facts(lane).fraction_bits);
}

Wide signed_significand(Format lane, Bits value) {
  const Bits hidden = exponent_field(lane, value) == 0 ? 0 : smallest_normal(lane);
  const Wide significand = (value & (smallest_normal(lane) - 1)) | hidden;
  return (value & sign_bit(lane)) != 0 ? -significand : significand;
}

// Whether the exact result has just one bit more than the format holds.
bool is_tie(Format lane, Op op, Bits old, Bits operand) {
  Wide left = signed_significand(lane, old);
  Wide right = signed_significand(lane, operand);
  Wide exact = left * right;
  if (is_sum(op)) {
    const int gap =
        std::max(exponent_field(lane, old), 1) - std::max(exponent_field(lane, operand), 1);
    if (std::abs(gap) > 60) return false;
    (gap > 0 ? left : right) *= Wide{1} << std::abs(gap);
    exact = op == Op::add ? left + right : left - right;
  }
  if (exact == 0) return false;
  const Wide odd_part = (exact < 0 ? -exact : exact) / (exact & -exact);
  return odd_part >> (facts(lane).fraction_bits + 1) == 1;
}

void classify_float_result(Classes& classes, Format lane, Op op, Bits old, Bits operand) {
  if (!is_finite(lane, old) || !is_finite(lane, operand) || is_zero(lane, operand)) return;
  if (!is_arithmetic(op)) return;
  const Bits result = oracle::apply(lane, op, old, operand);
  classes.set(ValueClass::overflow, !is_finite(lane, result));
  classes.set(ValueClass::tie, op != Op::div && is_tie(lane, op, old, operand));
  if (!is_sum(op)) return;
  classes.set(ValueClass::absorption, result == old);
  classes.set(ValueClass::cancellation,
              exponent_field(lane, result) + 3 < exponent_field(lane, old));
}

bool wraps(Format format, Op op, Bits old, Bits operand) {
  const auto number = [&](Bits value) {
    const bool negative = facts(format).is_signed && (value & sign_bit(format)) != 0;
    return Wide{value} - (negative ? Wide{1} << width_of(format) : 0);
  };
  Wide exact = op == Op::add ? number(old) + number(operand) : number(old) - number(operand);
  if (op == Op::mul && __builtin_mul_overflow(number(old), number(operand), &exact)) return true;
  return exact != number(oracle::apply(format, op, old, operand));
}

bool can_wrap(Format format, Op op) {
  return !is_float(format) && format != Format::boolean && (is_sum(op) || op == Op::mul);
}

void classify_value(Classes& classes, Format lane, Bits value) {
  classes.set(ValueClass::zero, value == 0);
  if (lane == Format::boolean) return;
  const auto flips = static_cast<unsigned>(std::popcount(value ^ value >> 1));
  classes.set(ValueClass::random_bits, 3 * flips > width_of(lane));
  if (!is_float(lane)) {
    classes.set(ValueClass::largest, value == mask_of(lane) >> (facts(lane).is_signed ? 1 : 0));
    return;
  }
  const bool quiet = (value & quiet_nan(lane)) == quiet_nan(lane);
  classes.set(ValueClass::negative_zero, value == sign_bit(lane));
  classes.set(ValueClass::subnormal, is_subnormal(lane, value));
  classes.set(ValueClass::largest, magnitude(lane, value) == infinity(lane) - 1);
  classes.set(ValueClass::infinity, !is_finite(lane, value) && !is_nan(lane, value));
  classes.set(quiet ? ValueClass::quiet_nan : ValueClass::signalling_nan, is_nan(lane, value));
}

}  // namespace

void classify_values(Classes& classes, const Semantics& semantics, CellBits old, const Call& call) {
  classes.set(ValueClass::cas_hit, semantics.op == Op::cas && old == call.expected);
  for (const Field& field : operand_fields(semantics)) {
    classify_value(classes, field.format, field.in(call.operand));
  }
  for (const Field& field : cell_fields(semantics)) {
    const Format lane = field.format;
    const Bits cell = field.in(old);
    const Bits operand = field.in(call.operand);
    classify_value(classes, lane, cell);
    if (is_float(lane)) classify_float_result(classes, lane, semantics.op, cell, operand);
    classes.set(ValueClass::wrap,
                can_wrap(lane, semantics.op) && wraps(lane, semantics.op, cell, operand));
  }
}

void reach_values(Classes& classes, const Semantics& semantics) {
  const Op op = semantics.op;
  for (const Field& field : cell_fields(semantics)) {
    const Format lane = field.format;
    const bool floats = is_float(lane);
    const bool to_the_ends = op != Op::complex_mul;
    const bool unbounded = floats && to_the_ends && !semantics.finite_values;
    classes.set(ValueClass::zero, true);
    classes.set(ValueClass::largest, lane != Format::boolean && to_the_ends);
    classes.set(ValueClass::random_bits, lane != Format::boolean);
    classes.set(ValueClass::negative_zero, floats);
    classes.set(ValueClass::subnormal, floats && to_the_ends);
    classes.set(ValueClass::infinity, unbounded && facts(lane).has_infinity);
    classes.set(ValueClass::quiet_nan, unbounded);
    classes.set(ValueClass::signalling_nan, unbounded && facts(lane).has_infinity);
    classes.set(ValueClass::tie, floats && (is_sum(op) || op == Op::mul));
    classes.set(ValueClass::cancellation, floats && is_sum(op));
    classes.set(ValueClass::absorption, floats && is_sum(op));
    classes.set(ValueClass::overflow, unbounded && is_arithmetic(op));
    classes.set(ValueClass::wrap, can_wrap(lane, op));
  }
  classes.set(ValueClass::cas_hit, op == Op::cas);
}

}  // namespace atomcheck::generate
