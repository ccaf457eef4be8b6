#include "ir/soft_float.h"
#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

constexpr Row<ir::Rounding> integer_roundings[] = {
    {"rni", ir::Rounding::nearest_even},
    {"rzi", ir::Rounding::toward_zero},
    {"rmi", ir::Rounding::down},
    {"rpi", ir::Rounding::up},
};

// The elements of a packing mov split the format evenly, the first lowest.
Type element_type(const Step& step, Format format, const Term& vector) {
  const std::size_t count = vector.items.size();
  step.require((count == 1 || count == 2 || count == 4) && format.width() >= 8 * count);
  return integer_type(format.width() / static_cast<unsigned>(count));
}

Value read_packed(Step& step, Format format, const Term& source) {
  if (source.kind != TermKind::vector) return step.read(source, format);
  const Math whole = step.on(format.container());
  const Type element = element_type(step, format, source);
  Value packed;
  std::uint64_t shift = 0;
  for (const Term& item : source.items) {
    // A register that was never written, as for a struct's padding, must not spill into the next.
    const Value part = step.emitter.convert(element, whole.type, step.read(item, element));
    packed = whole.bit_or(packed, whole.shift_left(part, shift));
    shift += ir::width_of(element);
  }
  return packed;
}

void write_packed(Step& step, Format format, const Term& destination, Value value) {
  if (destination.kind != TermKind::vector) return step.write(destination, value);

  const Math whole = step.on(format.container());
  const Type element = element_type(step, format, destination);
  std::uint64_t shift = 0;
  for (const Term& item : destination.items) {
    if (item.name != "_") {
      step.write(item, step.emitter.convert(whole.type, element, whole.shift_right(value, shift)));
    }
    shift += ir::width_of(element);
  }
}

// Either side is a .b128 register, or a vector of its halves or quarters.
void lower_wide_mov(Step& step) {
  const auto half_of = [](const Term& vector, unsigned half) {
    Term part = vector;
    const auto count = std::ssize(vector.items) / 2;
    part.items.assign(vector.items.begin() + half * count,
                      vector.items.begin() + (half + 1) * count);
    return part;
  };
  const Term& source = step.operand(1);
  const Term& destination = step.operand(0);
  for (const unsigned half : {0U, 1U}) {
    const Value value = source.kind == TermKind::vector
                            ? read_packed(step, Type::u64, half_of(source, half))
                            : Value::in(step.wide_register_of(source) + half);
    if (destination.kind == TermKind::vector) {
      write_packed(step, Type::u64, half_of(destination, half), value);
    } else {
      step.emitter.assign(step.wide_register_of(destination) + half, Type::u64, value);
    }
  }
}

void lower_mov(Step& step) {
  if (step.take("b128")) return lower_wide_mov(step);
  const Format format = step.take_format();
  write_packed(step, format, step.operand(0), read_packed(step, format, step.operand(1)));
}

Value integer_to_integer(Step& step, Type from, Type to) {
  Value value = step.read(1, from);
  if (step.take("sat")) value = clamp_to(step.on(from), to, value);
  return step.emitter.convert(from, to, value);
}

Value float_to_integer(Step& step, Type from, Type to) {
  step.take("sat");  // it always clamps
  const bool flushes = from == Type::f32 && step.take("ftz");
  const Value value = step.on(from).flush_if(flushes, step.read(1, from));
  return step.emitter.convert(from, to, value, step.expect_from(integer_roundings));
}

Value clamp_to_finite(const Math& math, Value value) {
  const std::uint64_t limit = ir::soft::infinity(math.type) - 1;
  const Value clamped = math.max(math.min(value, limit), limit | ir::sign_bit_of(math.type));
  return math.select(math.unordered(value, value), value, clamped);
}

void convert_to_float(Step& step, Type from, Format result) {
  const Type to = result.type;
  const auto whole = from == to ? step.take_from(integer_roundings) : std::nullopt;
  const auto rounding = whole ? whole : step.take_from(float_roundings);
  const Math math{step.emitter, to, rounding.value_or(ir::Rounding::nearest_even)};
  const bool flushes = (from == Type::f32 || to == Type::f32) && step.take("ftz");
  const bool saturates = step.take("sat");
  const bool rectifies = step.take("relu");
  const bool stays_finite = step.take("satfinite");

  // Whatever .ftz says, the hardware rounds a subnormal outward to the smallest f16.
  const bool flushes_source = flushes && from == Type::f32 && to != Type::f16;

  const auto convert = [&](std::size_t index) {
    Value value = step.on(from).flush_if(flushes_source, step.read(index, from));
    if (whole) value = math.apply(Primitive::round_to_integer, value);
    if (flushes && from == Type::f64) {
      const Value twice =
          step.emitter.convert(from, to, step.on(from).add(value, value), math.rounding);
      value = flush_rounded(math, step.emitter.convert(from, to, value, math.rounding), twice);
    } else if (from != to) {
      value = step.emitter.convert(from, to, value, math.rounding);
      value = math.flush_if(flushes && to == Type::f32, value);
    }
    if (saturates) value = saturate(math, value);
    if (rectifies) value = rectify(math, value);
    return stays_finite ? clamp_to_finite(math, value) : value;
  };
  const Value first = convert(1);
  step.write(0, result.lanes == 1 ? first : pack_lanes(step, convert(2), first));
}

void lower_cvt(Step& step) {
  if (lower_fp8_conversion(step)) return;
  const Format result = step.take_format();
  const Type from = step.take_type();
  if (ir::is_float(result.type)) return convert_to_float(step, from, result);
  step.require(result.lanes == 1);
  const auto convert = ir::is_float(from) ? float_to_integer : integer_to_integer;
  step.write_extended(step.operand(0), result.type, convert(step, from, result.type));
}

constexpr Row<Rule> conversion_table[] = {{"mov", lower_mov}, {"cvt", lower_cvt}};

}  // namespace

Rules conversion_rules() {
  return conversion_table;
}

}  // namespace atomcheck::ptx
