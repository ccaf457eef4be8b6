// The rules that lower every instruction but those of control flow: a table for each family.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ptx/step.h"
#include "ptx/table.h"

namespace atomcheck::ptx {

using Rule = void (*)(Step&);
using Rules = std::span<const Row<Rule>>;

Rules integer_rules();
Rules float_rules();  // for the same mnemonics, on a float format
Rules bit_rules();
Rules comparison_rules();
Rules conversion_rules();
Rules memory_rules();
Rules warp_rules();

std::optional<Value> read_special(Emitter& emitter, std::string_view name);
Value lane_index(Emitter& emitter);

inline constexpr Row<ir::Rounding> float_roundings[] = {
    {"rn", ir::Rounding::nearest_even},
    {"rz", ir::Rounding::toward_zero},
    {"rm", ir::Rounding::down},
    {"rp", ir::Rounding::up},
};

// The bits of a float that every format holds exactly.
Value float_constant(Type type, float value);

// The .ftz of a rounded result. The hardware flushes what would be subnormal with all its digits,
// even if it rounds up to the smallest normal. `twice`, the result of twice the value, has them.
Value flush_rounded(const Math& math, Value result, Value twice);

// The .sat and .relu of floats.
Value saturate(const Math& math, Value value);
Value rectify(const Math& math, Value value);

// Clamps an integer of math's type to the range of `to`.
Value clamp_to(const Math& math, Type to, Value value);

// The low lane is the value itself, since an instruction reads only the bits of its type.
inline Value lane_of(const Step& step, Value packed, unsigned lane) {
  return lane == 0 ? packed : step.on(Type::u32).shift_right(packed, 16);
}

inline Value pack_lanes(const Step& step, Value low, Value high) {
  return step.on(Type::u32).apply(Primitive::permute, low, high, 0x5410);
}

// Writes operand 0 from the `arity` operands after it, lane by lane.
template <typename Operation>
void write_lanewise(Step& step, Format format, unsigned arity, Operation operation) {
  const auto lane = [&](unsigned index) {
    Value sources[3];
    for (unsigned source = 0; source < arity; ++source) {
      sources[source] = lane_of(step, step.read(source + 1, format), index);
    }
    return operation(sources[0], sources[1], sources[2]);
  };
  const Value low = lane(0);
  step.write(0, format.lanes == 1 ? low : pack_lanes(step, low, lane(1)));
}

// False unless the cvt has an FP8 format.
bool lower_fp8_conversion(Step& step);

}  // namespace atomcheck::ptx
