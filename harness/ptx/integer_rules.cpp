#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

enum class Half : std::uint8_t { low, high, both };

constexpr Row<Half> product_halves[] = {
    {"lo", Half::low}, {"hi", Half::high}, {"wide", Half::both}};

std::uint64_t largest(Type type) {
  return ir::is_signed(type) ? ir::sign_bit_of(type) - 1 : ir::mask_of(type);
}

Value widen(const Step& step, Type type, Value value) {
  return step.emitter.convert(type, integer_type(64, ir::is_signed(type)), value);
}

Value saturating(Step& step, Primitive primitive, Type type, Value a, Value b) {
  step.require(type == Type::s32);
  const Math s64 = step.on(Type::s64);
  const Value wide_a = widen(step, type, a);
  const Value exact = s64.apply(primitive, wide_a, widen(step, type, b));
  return step.emitter.convert(Type::s64, type, clamp_to(s64, type, exact));
}

// An add or a sub that may take the carry in, and with .cc gives it out.
Value with_carry(Step& step, Primitive primitive, Type type, Value a, Value b, bool carries_in) {
  const Math math = step.on(integer_type(ir::width_of(type)));
  const bool carries_out = step.take("cc");
  Value carry;
  const auto accumulate = [&](Value left, Value right) {
    const Value result = math.apply(primitive, left, right);
    if (carries_out) {
      const bool adds = primitive == Primitive::add;
      carry = step.on(Type::pred)
                  .bit_or(carry, adds ? math.less(result, left) : math.less(left, right));
    }
    return result;
  };
  Value result = accumulate(a, b);
  if (carries_in) result = accumulate(result, Value::in(carry_register));
  if (carries_out) step.emitter.assign(carry_register, Type::pred, carry);
  return result;
}

Value sum(Step& step, Primitive primitive, Type type, Value a, Value b, bool carries_in) {
  if (!carries_in && step.take("sat")) return saturating(step, primitive, type, a, b);
  return with_carry(step, primitive, type, a, b, carries_in);
}

template <Primitive primitive, bool carries_in>
void lower_sum(Step& step) {
  const Format format = step.take_format();
  write_lanewise(step, format, 2, [&](Value a, Value b, Value /*unused*/) {
    if (format.lanes != 1) return step.on(format.type).apply(primitive, a, b);
    return sum(step, primitive, format.type, a, b, carries_in);
  });
}

struct Product {
  Type type;
  Value value;
};

Product full_product(Step& step) {
  const Type type = step.take_type();
  const Half half = step.expect_from(product_halves);
  const Value a = step.read(1, type);
  const Value b = step.read(2, type);
  if (half != Half::both) {
    return {type,
            step.on(type).apply(half == Half::low ? Primitive::mul : Primitive::mul_high, a, b)};
  }
  step.require(ir::width_of(type) < 64);
  const Type wide = integer_type(2 * ir::width_of(type), ir::is_signed(type));
  const Value wide_a = step.emitter.convert(type, wide, a);
  return {wide, step.on(wide).mul(wide_a, step.emitter.convert(type, wide, b))};
}

// Bits 31 to 0, or 47 to 16, of the product of the operands' low 24 bits.
Product product_of_24_bits(Step& step) {
  const Type type = step.take_type();
  const Half half = step.expect_from(product_halves);
  step.require(half != Half::both && ir::width_of(type) == 32);
  const Math wide = step.on(integer_type(64, ir::is_signed(type)));
  const Value a = wide.shift_right(wide.shift_left(step.read(1, type), 40), 40);
  const Value b = wide.shift_right(wide.shift_left(step.read(2, type), 40), 40);
  const Value bits = wide.shift_right(wide.mul(a, b), half == Half::high ? 16 : 0);
  return {type, step.emitter.convert(wide.type, type, bits)};
}

template <Product (*multiply)(Step&)>
void lower_product(Step& step) {
  step.write(0, multiply(step).value);
}

template <Product (*multiply)(Step&), bool carries_in>
void lower_product_and_sum(Step& step) {
  const auto [type, product] = multiply(step);
  step.write(0, sum(step, Primitive::add, type, product, step.read(3, type), carries_in));
}

template <Primitive primitive>
void lower_quotient(Step& step) {
  const Type type = step.take_type();
  step.write(0, step.on(type).apply(primitive, step.read(1, type), step.read(2, type)));
}

template <Primitive primitive>
void lower_integer_extremum(Step& step) {
  const Format format = step.take_format();
  const Math math = step.on(format.type);
  const bool rectifies = step.take("relu");
  write_lanewise(step, format, 2, [&](Value a, Value b, Value /*unused*/) {
    const Value result = math.apply(primitive, a, b);
    return rectifies ? math.max(result, 0) : result;
  });
}

void lower_integer_neg(Step& step) {
  const Type type = step.take_type();
  step.write(0, step.on(type).sub(0, step.read(1, type)));
}

void lower_integer_abs(Step& step) {
  const Math math = step.on(step.take_type());
  step.require(ir::is_signed(math.type));
  const Value a = step.read(1, math.type);
  step.write(0, math.max(a, math.sub(0, a)));
}

void lower_sad(Step& step) {
  const Math math = step.on(step.take_type());
  const Value a = step.read(1, math.type);
  const Value b = step.read(2, math.type);
  const Value larger = math.max(a, b);
  const Value distance = math.sub(larger, math.min(a, b));
  step.write(0, math.add(distance, step.read(3, math.type)));
}

constexpr Row<Rule> integer_table[] = {
    {"add", lower_sum<Primitive::add, false>},
    {"addc", lower_sum<Primitive::add, true>},
    {"sub", lower_sum<Primitive::sub, false>},
    {"subc", lower_sum<Primitive::sub, true>},
    {"mul", lower_product<full_product>},
    {"mul24", lower_product<product_of_24_bits>},
    {"mad", lower_product_and_sum<full_product, false>},
    {"madc", lower_product_and_sum<full_product, true>},
    {"mad24", lower_product_and_sum<product_of_24_bits, false>},
    {"div", lower_quotient<Primitive::div>},
    {"rem", lower_quotient<Primitive::rem>},
    {"min", lower_integer_extremum<Primitive::min>},
    {"max", lower_integer_extremum<Primitive::max>},
    {"neg", lower_integer_neg},
    {"abs", lower_integer_abs},
    {"sad", lower_sad},
};

}  // namespace

Value clamp_to(const Math& math, Type to, Value value) {
  if (largest(to) < largest(math.type)) value = math.min(value, largest(to));
  if (!ir::is_signed(math.type)) return value;
  if (!ir::is_signed(to)) return math.max(value, 0);
  if (ir::width_of(to) >= ir::width_of(math.type)) return value;
  return math.max(value, ~largest(to) & ir::mask_of(math.type));
}

Rules integer_rules() {
  return integer_table;
}

}  // namespace atomcheck::ptx
