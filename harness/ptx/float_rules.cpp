#include <bit>

#include "ir/soft_float.h"
#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

// What the modifiers that most float instructions share ask for.
struct FloatForm {
  explicit FloatForm(Step& step)
      : format(step.take_format()),
        math(step.on(format.type)),
        bits(step.on(integer_type(ir::width_of(format.type)))),
        flushes(step.take("ftz")) {
    step.require(ir::is_float(format.type));
  }

  Value flush(Value value) const { return Math{math.emitter, math.type}.flush_if(flushes, value); }
  std::uint64_t sign() const { return ir::sign_bit_of(format.type); }
  Value magnitude(Value value) const { return bits.bit_and(value, sign() - 1); }

  Format format;
  Math math;
  Math bits;
  bool flushes;
};

// A sum that is near the subnormals is exact.
Value flushed_result(const FloatForm& form, const Math& rounded, Primitive primitive, Value a,
                     Value b, Value c = {}) {
  const Value result = rounded.apply(primitive, a, b, c);
  const bool is_sum = primitive == Primitive::add || primitive == Primitive::sub;
  if (!form.flushes || is_sum) return form.flush(result);
  const Value doubled = form.math.add(a, a);
  return flush_rounded(form.math, result,
                       rounded.apply(primitive, doubled, b, form.math.add(c, c)));
}

// Without a rounding modifier, ptxas may fuse a mul and an add.
template <Primitive primitive>
void lower_arithmetic(Step& step) {
  constexpr unsigned arity = primitive == Primitive::fma ? 3 : 2;
  const FloatForm form(step);
  const std::optional<ir::Rounding> rounding = step.take_from(float_roundings);
  step.require(rounding || arity == 2);
  const Math rounded{step.emitter, form.format.type, rounding.value_or(ir::Rounding::nearest_even),
                     rounding ? ir::Accuracy::exact : ir::Accuracy::fusable};
  const bool saturates = step.take("sat");
  const bool rectifies = step.take("relu");
  write_lanewise(step, form.format, arity, [&](Value a, Value b, Value c) {
    for (Value* source : {&a, &b, &c}) *source = form.flush(*source);
    const Value result = flushed_result(form, rounded, primitive, a, b, c);
    if (saturates) return saturate(form.math, result);
    return rectifies ? rectify(form.math, result) : result;
  });
}

// The arithmetic of an instruction that is either .approx or rounded.
Math take_precision(Step& step, const FloatForm& form) {
  Math math = form.math;
  if (step.take("approx")) {
    math.accuracy = ir::Accuracy::approximate;
  } else {
    math.rounding = step.expect_from(float_roundings);
  }
  step.require(math.type == Type::f32 || math.type == Type::f64);
  return math;
}

// The hardware multiplies by a reciprocal, which has no subnormals. It scales a subnormal divisor
// up first, and with .full a huge one down; without, a divisor above 2^126 gives zero.
Value approximate_quotient(const FloatForm& form, bool full_range, Value a, Value b) {
  const Math& exact = form.math;
  Math rough = exact;
  rough.accuracy = ir::Accuracy::approximate;
  if (full_range || !form.flushes) {
    const auto constant = [](float value) { return float_constant(Type::f32, value); };
    const Value size = form.magnitude(b);
    Value scale =
        exact.select(exact.less(size, constant(0x1p-126F)), constant(0x1p24F), constant(1));
    if (full_range)
      scale = exact.select(exact.less(constant(0x1p126F), size), constant(0.25F), scale);
    a = exact.mul(a, scale);
    b = exact.mul(b, scale);
  }
  const Value reciprocal = rough.apply(Primitive::div, float_constant(Type::f32, 1), b);
  return rough.mul(a, exact.flush_if(true, reciprocal));
}

void lower_float_div(Step& step) {
  const FloatForm form(step);
  const Value a = form.flush(step.read(1, form.format));
  const Value b = form.flush(step.read(2, form.format));
  const bool full_range = step.take("full");
  if (full_range || step.take("approx")) {
    step.require(form.format.type == Type::f32);
    return step.write(0, form.flush(approximate_quotient(form, full_range, a, b)));
  }
  step.write(0, flushed_result(form, take_precision(step, form), Primitive::div, a, b));
}

template <bool takes_root, bool inverts>
void lower_root_or_reciprocal(Step& step) {
  const FloatForm form(step);
  const Math math = take_precision(step, form);
  // The flushing f64 forms are gross approximations, which read and write only the upper word.
  const auto truncate = [&](Value value) {
    const bool gross = form.flushes && math.type == Type::f64;
    return gross ? form.bits.bit_and(value, 0xffff'ffff'0000'0000) : value;
  };
  Value value = truncate(form.flush(step.read(1, form.format)));
  if (takes_root) value = math.apply(Primitive::sqrt, value);
  const Value one = float_constant(math.type, 1);
  if (inverts) value = flushed_result(form, math, Primitive::div, one, value);
  step.write(0, truncate(value));
}

template <Primitive primitive>
void lower_transcendental(Step& step) {
  step.expect("approx");
  step.expect("f32");
  const bool flushes = step.take("ftz");
  const Math math{step.emitter, Type::f32, ir::Rounding::nearest_even, ir::Accuracy::approximate};
  const Math exact = step.on(Type::f32);
  const Value argument = exact.flush_if(flushes, step.read(1, Type::f32));
  step.write(0, exact.flush_if(flushes, math.apply(primitive, argument)));
}

template <Primitive primitive>
void lower_float_extremum(Step& step) {
  const FloatForm form(step);
  const Math& math = form.math;
  const bool propagates_nan = step.take("NaN");
  const bool by_magnitude = step.take("xorsign");
  if (by_magnitude) step.expect("abs");
  write_lanewise(step, form.format, 2, [&](Value a, Value b, Value /*unused*/) {
    const Value left = form.flush(by_magnitude ? form.magnitude(a) : a);
    const Value right = form.flush(by_magnitude ? form.magnitude(b) : b);
    Value result = math.apply(primitive, left, right);
    if (propagates_nan) {
      result = math.select(math.unordered(a, b), ir::soft::default_nan(math.type), result);
    }
    if (!by_magnitude) return result;
    const Value sign = form.bits.bit_and(form.bits.bit_xor(a, b), form.sign());
    const Value with_sign = form.bits.bit_or(result, sign);
    return math.select(math.unordered(result, result), result, with_sign);
  });
}

template <bool negates>
void lower_sign_change(Step& step) {
  const FloatForm form(step);
  write_lanewise(step, form.format, 1, [&](Value a, Value /*unused*/, Value /*unused*/) {
    return negates ? form.bits.bit_xor(form.flush(a), form.sign()) : form.magnitude(form.flush(a));
  });
}

void lower_copysign(Step& step) {
  const FloatForm form(step);
  step.require(!form.flushes);
  write_lanewise(step, form.format, 2, [&](Value a, Value b, Value /*unused*/) {
    const Value sign = form.bits.bit_and(a, form.sign());
    return form.bits.bit_or(sign, form.magnitude(b));
  });
}

void lower_testp(Step& step) {
  const FloatForm form(step);
  step.require(!form.flushes && form.format.lanes == 1);
  const Math& bits = form.bits;
  const Value size = form.magnitude(step.read(1, form.format));
  const std::uint64_t infinity = ir::soft::infinity(form.format.type);
  const auto is_subnormal = [&] {
    return bits.less(bits.sub(size, 1), ir::soft::smallest_normal(form.format.type) - 1);
  };
  if (step.take("finite")) return step.write(0, bits.less(size, infinity));
  if (step.take("infinite")) return step.write(0, bits.equal(size, infinity));
  if (step.take("number")) return step.write(0, bits.less_equal(size, infinity));
  if (step.take("notanumber")) return step.write(0, bits.less(infinity, size));
  if (step.take("subnormal")) return step.write(0, is_subnormal());
  // PTX counts zero as normal.
  step.expect("normal");
  const Value finite = bits.less(size, infinity);
  step.write(0, step.on(Type::pred).bit_xor(finite, is_subnormal()));
}

constexpr Row<Rule> float_table[] = {
    {"add", lower_arithmetic<Primitive::add>},
    {"sub", lower_arithmetic<Primitive::sub>},
    {"mul", lower_arithmetic<Primitive::mul>},
    {"fma", lower_arithmetic<Primitive::fma>},
    {"mad", lower_arithmetic<Primitive::fma>},
    {"div", lower_float_div},
    {"rcp", lower_root_or_reciprocal<false, true>},
    {"sqrt", lower_root_or_reciprocal<true, false>},
    {"rsqrt", lower_root_or_reciprocal<true, true>},
    {"ex2", lower_transcendental<Primitive::exp2>},
    {"lg2", lower_transcendental<Primitive::log2>},
    {"sin", lower_transcendental<Primitive::sine>},
    {"cos", lower_transcendental<Primitive::cosine>},
    {"tanh", lower_transcendental<Primitive::tanh>},
    {"min", lower_float_extremum<Primitive::min>},
    {"max", lower_float_extremum<Primitive::max>},
    {"neg", lower_sign_change<true>},
    {"abs", lower_sign_change<false>},
    {"copysign", lower_copysign},
    {"testp", lower_testp},
};

}  // namespace

Value float_constant(Type type, float value) {
  return ir::soft::convert(Type::f32, type, ir::Rounding::nearest_even,
                           std::bit_cast<std::uint32_t>(value));
}

Value flush_rounded(const Math& math, Value result, Value twice) {
  const Math bits{math.emitter, integer_type(ir::width_of(math.type))};
  const std::uint64_t sign = ir::sign_bit_of(math.type);
  const std::uint64_t edge = ir::soft::smallest_normal(math.type);
  const Value tiny = bits.less_equal(bits.bit_and(twice, sign - 1), 2 * edge - 1);
  const Value at_edge = bits.equal(bits.bit_and(result, sign - 1), edge);
  const Value lost = Math{math.emitter, Type::pred}.bit_and(tiny, at_edge);
  const Value zero = bits.bit_and(result, sign);
  return bits.select(lost, zero, Math{math.emitter, math.type}.flush_if(true, result));
}

Value saturate(const Math& math, Value value) {
  return math.min(math.max(value, 0), float_constant(math.type, 1));
}

Value rectify(const Math& math, Value value) {
  const Value is_nan = math.unordered(value, value);
  return math.select(is_nan, value, math.max(value, 0));
}

Rules float_rules() {
  return float_table;
}

}  // namespace atomcheck::ptx
