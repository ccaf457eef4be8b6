#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

constexpr std::uint64_t not_found = 0xffff'ffff;

// The four selectors of each mode, the first in the lowest 16 bits.
constexpr Row<std::uint64_t> permute_modes[] = {
    {"f4e", 0x6543'5432'4321'3210}, {"b4e", 0x0123'7012'6701'5670}, {"rc8", 0x3333'2222'1111'0000},
    {"ecl", 0x3333'3222'3211'3210}, {"ecr", 0x3210'2210'1110'0000}, {"rc16", 0x3232'1010'3232'1010},
};

constexpr Row<bool> count_wraps[] = {{"wrap", true}, {"clamp", false}};
constexpr Row<bool> shifts_left[] = {{"l", true}, {"r", false}};

Math take_integer_math(Step& step) {
  const Type type = step.take_type();
  step.require(!ir::is_float(type));
  return step.on(type);
}

Math take_word_math(Step& step) {
  const Math math = take_integer_math(step);
  step.require(ir::width_of(math.type) == 32);
  return math;
}

Value read_count(Step& step, std::size_t index, bool wraps) {
  const Math u32 = step.on(Type::u32);
  const Value count = step.read(index, Type::u32);
  return wraps ? u32.bit_and(count, 31) : u32.min(count, 32);
}

Value read_low_byte(Step& step, std::size_t index) {
  return step.on(Type::u32).bit_and(step.read(index, Type::u32), 0xff);
}

// The low `length` bits, extended as the type's sign asks.
Value extend_field(const Math& math, Value value, Value length) {
  if (!ir::is_signed(math.type)) return math.bit_and(value, math.low_bits(length));
  const Math u32{math.emitter, Type::u32};
  const Value spare = u32.sub(ir::width_of(math.type), u32.min(length, ir::width_of(math.type)));
  return math.shift_right(math.shift_left(value, spare), spare);
}

template <Primitive primitive>
void lower_logic(Step& step) {
  const Math math = take_integer_math(step);
  const Value a = step.read(1, math.type);
  step.write(0, math.apply(primitive, a, step.read(2, math.type)));
}

template <Primitive primitive>
void lower_shift(Step& step) {
  const Math math = take_integer_math(step);
  const Value a = step.read(1, math.type);
  step.write(0, math.apply(primitive, a, step.read(2, Type::u32)));
}

template <Primitive primitive>
void lower_bit_function(Step& step) {
  const Math math = take_integer_math(step);
  step.write(0, math.apply(primitive, step.read(1, math.type)));
}

void lower_not(Step& step) {
  const Math math = take_integer_math(step);
  step.write(0, math.bit_not(step.read(1, math.type)));
}

void lower_cnot(Step& step) {
  const Math math = take_integer_math(step);
  step.write(0, math.equal(step.read(1, math.type), 0));
}

void lower_lop3(Step& step) {
  const Math math = take_word_math(step);
  const Value sources[] = {step.read(1, math.type), step.read(2, math.type),
                           step.read(3, math.type)};
  const Value table = step.read(4, Type::u8);
  step.require(table.is_constant());
  const Value inverses[] = {math.bit_not(sources[0]), math.bit_not(sources[1]),
                            math.bit_not(sources[2])};
  Value result;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table.constant >> row & 1) == 0) continue;
    const auto factor = [&](unsigned index) {
      return (row & (4U >> index)) != 0 ? sources[index] : inverses[index];
    };
    result = math.bit_or(result, math.bit_and(math.bit_and(factor(0), factor(1)), factor(2)));
  }
  step.write(0, result);
}

void lower_funnel_shift(Step& step) {
  const Math math = take_word_math(step);
  step.require(math.type == Type::u32);
  const bool left = step.expect_from(shifts_left);
  const Value count = read_count(step, 3, step.expect_from(count_wraps));
  const Value rest = math.sub(32, count);
  const Value low = math.shift_right(step.read(1, math.type), left ? rest : count);
  const Value high = math.shift_left(step.read(2, math.type), left ? count : rest);
  step.write(0, math.bit_or(low, high));
}

void lower_prmt(Step& step) {
  const Math math = take_word_math(step);
  Value selector = step.read(3, math.type);
  if (const auto selectors = step.take_from(permute_modes)) {
    selector = step.on(Type::u64).shift_right(*selectors, math.mul(math.bit_and(selector, 3), 16));
  }
  const Value low = step.read(1, math.type);
  step.write(0, math.apply(Primitive::permute, low, step.read(2, math.type), selector));
}

void lower_bfe(Step& step) {
  const Math math = take_integer_math(step);
  const Value source = step.read(1, math.type);
  const Value shifted = math.shift_right(source, read_low_byte(step, 2));
  step.write(0, extend_field(math, shifted, read_low_byte(step, 3)));
}

void lower_bfi(Step& step) {
  const Math math = take_integer_math(step);
  const Value start = read_low_byte(step, 3);
  const Value mask = math.shift_left(math.low_bits(read_low_byte(step, 4)), start);
  const Value field = math.bit_and(math.shift_left(step.read(1, math.type), start), mask);
  const Value base = step.read(2, math.type);
  step.write(0, math.bit_or(field, math.bit_and(base, math.bit_not(mask))));
}

void lower_szext(Step& step) {
  const Math math = take_word_math(step);
  const Value length = read_count(step, 2, step.expect_from(count_wraps));
  step.write(0, extend_field(math, step.read(1, math.type), length));
}

void lower_bmsk(Step& step) {
  const Math math = take_word_math(step);
  const bool wraps = step.expect_from(count_wraps);
  const Value ones = math.low_bits(read_count(step, 2, wraps));
  step.write(0, math.shift_left(ones, read_count(step, 1, wraps)));
}

void lower_bfind(Step& step) {
  const Math math = take_integer_math(step);
  const Math u32 = step.on(Type::u32);
  const unsigned top = ir::width_of(math.type) - 1;
  Value value = step.read(1, math.type);
  if (ir::is_signed(math.type)) value = math.bit_xor(value, math.shift_right(value, top));
  const Value zeros = math.apply(Primitive::count_leading_zeros, value);
  if (!step.take("shiftamt")) return step.write(0, u32.sub(top, zeros));
  step.write(0, u32.select(math.equal(value, 0), not_found, zeros));
}

// Where the `rank`th set bit is, counting from 1, by a binary search; 32 if there are too few.
Value position_of_set_bit(const Math& u32, Value bits, Value rank) {
  const auto too_few_below = [&](Value position) {
    const Value below = u32.bit_and(bits, u32.low_bits(position));
    return u32.less(u32.apply(Primitive::count_ones, below), rank);
  };
  Value position;
  for (unsigned stride = 16; stride != 0; stride /= 2) {
    const Value further = u32.add(position, stride);
    position = u32.select(too_few_below(further), further, position);
  }
  return u32.select(too_few_below(32), 32, position);
}

// A search downward is a search upward in the mirrored word.
void lower_fns(Step& step) {
  take_word_math(step);
  const Math u32 = step.on(Type::u32);
  const Math s32 = step.on(Type::s32);
  const Value mask = step.read(1, Type::u32);
  const Value offset = step.read(3, Type::s32);
  const Value downward = s32.less(offset, 0);
  const Value mirror = u32.select(downward, 31, 0);
  const Value word = u32.select(downward, u32.apply(Primitive::reverse_bits, mask), mask);
  const Value base = u32.bit_xor(step.read(2, Type::u32), mirror);
  const Value reach = u32.select(u32.equal(offset, 0), 1, ir::mask_of(Type::u32));
  const Value candidates = u32.bit_and(word, u32.shift_left(reach, base));
  const Value rank = u32.max(s32.max(offset, s32.sub(0, offset)), 1);
  const Value position = position_of_set_bit(u32, candidates, rank);
  const Value missing = u32.equal(position, 32);
  step.write(0, u32.select(missing, not_found, u32.bit_xor(position, mirror)));
}

constexpr Row<Rule> bit_table[] = {
    {"and", lower_logic<Primitive::bit_and>},
    {"or", lower_logic<Primitive::bit_or>},
    {"xor", lower_logic<Primitive::bit_xor>},
    {"not", lower_not},
    {"cnot", lower_cnot},
    {"lop3", lower_lop3},
    {"shl", lower_shift<Primitive::shift_left>},
    {"shr", lower_shift<Primitive::shift_right>},
    {"shf", lower_funnel_shift},
    {"popc", lower_bit_function<Primitive::count_ones>},
    {"clz", lower_bit_function<Primitive::count_leading_zeros>},
    {"brev", lower_bit_function<Primitive::reverse_bits>},
    {"prmt", lower_prmt},
    {"bfe", lower_bfe},
    {"bfi", lower_bfi},
    {"bfind", lower_bfind},
    {"fns", lower_fns},
    {"szext", lower_szext},
    {"bmsk", lower_bmsk},
};

}  // namespace

Rules bit_rules() {
  return bit_table;
}

}  // namespace atomcheck::ptx
