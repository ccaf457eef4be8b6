#include <algorithm>

#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

// Any count is a valid machine. With a small one, blocks share a multiprocessor.
constexpr std::uint64_t multiprocessors = 4;

constexpr Row<std::uint64_t> constant_registers[] = {
    {"%nwarpid", 64},
    {"%nsmid", multiprocessors},
};

constexpr Row<ir::Special> launch_registers[] = {
    {"%tid", ir::Special::thread_index},
    {"%ntid", ir::Special::block_size},
    {"%ctaid", ir::Special::block_index},
    {"%nctaid", ir::Special::grid_size},
};

constexpr Row<ir::Axis> axis_suffixes[] = {
    {".x", ir::Axis::x}, {".y", ir::Axis::y}, {".z", ir::Axis::z}};

constexpr Row<std::uint64_t> clock_shifts[] = {
    {"%clock", 0}, {"%globaltimer_lo", 0}, {"%clock_hi", 32}, {"%globaltimer_hi", 32}};

// Each mask is a pattern shifted left by the lane, then perhaps inverted.
struct LaneMask {
  std::uint64_t pattern;
  bool inverted;
};

constexpr Row<LaneMask> lane_masks[] = {
    {"%lanemask_eq", {1, false}},           {"%lanemask_ge", {0xffff'ffff, false}},
    {"%lanemask_gt", {0xffff'fffe, false}}, {"%lanemask_lt", {0xffff'ffff, true}},
    {"%lanemask_le", {0xffff'fffe, true}},
};

Value fetch(Emitter& emitter, ir::Special which, ir::Axis axis = ir::Axis::whole) {
  return emitter.produce(ir::ReadSpecial{.which = which, .axis = axis});
}

Value on_any_machine(Emitter& emitter, Value here) {
  return Math{emitter, Type::u32}.apply(Primitive::add, here,
                                        fetch(emitter, ir::Special::tolerance));
}

// "%tid.x" and its like.
std::optional<Value> read_launch_register(Emitter& emitter, std::string_view name) {
  const std::size_t dot = std::min(name.find('.'), name.size());
  const auto which = look_up(launch_registers, name.substr(0, dot));
  const auto axis = look_up(axis_suffixes, name.substr(dot));
  if (!which || !axis) return std::nullopt;
  return fetch(emitter, *which, *axis);
}

}  // namespace

Value lane_index(Emitter& emitter) {
  return Math{emitter, Type::u32}.bit_and(fetch(emitter, ir::Special::thread_index), 31);
}

std::optional<Value> read_special(Emitter& emitter, std::string_view name) {
  const Math u32{emitter, Type::u32};
  if (const auto value = look_up(constant_registers, name)) return on_any_machine(emitter, *value);
  if (const auto value = read_launch_register(emitter, name)) return value;
  const auto which_clock = name.starts_with("%clock") ? ir::Special::clock : ir::Special::timer;
  if (name == "%clock64" || name == "%globaltimer") return fetch(emitter, which_clock);
  if (const auto shift = look_up(clock_shifts, name)) {
    const Value clock = fetch(emitter, which_clock);
    return emitter.convert(Type::u64, Type::u32,
                           Math{emitter, Type::u64}.shift_right(clock, *shift));
  }
  if (const auto mask = look_up(lane_masks, name)) {
    const Value shifted = u32.shift_left(mask->pattern, lane_index(emitter));
    return mask->inverted ? u32.bit_not(shifted) : shifted;
  }
  if (name == "%laneid") return lane_index(emitter);
  if (name == "%warpid") {
    return on_any_machine(emitter, u32.shift_right(fetch(emitter, ir::Special::thread_index), 5));
  }
  if (name == "%smid") {
    const Value block = fetch(emitter, ir::Special::block_index);
    return on_any_machine(emitter, u32.apply(Primitive::rem, block, multiprocessors));
  }
  return std::nullopt;
}

}  // namespace atomcheck::ptx
