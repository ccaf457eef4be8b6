#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

// Any count is a valid machine. With a small one, blocks share a multiprocessor.
constexpr std::uint64_t multiprocessors = 4;

constexpr Row<std::uint64_t> constant_registers[] = {
    {"%tid.y", 0},    {"%tid.z", 0},
    {"%ntid.y", 1},   {"%ntid.z", 1},
    {"%ctaid.y", 0},  {"%ctaid.z", 0},
    {"%nctaid.y", 1}, {"%nctaid.z", 1},
    {"%nwarpid", 64}, {"%nsmid", multiprocessors},
};

constexpr Row<ir::Special> direct_registers[] = {
    {"%tid.x", ir::Special::thread_index},  {"%ntid.x", ir::Special::block_size},
    {"%ctaid.x", ir::Special::block_index}, {"%nctaid.x", ir::Special::grid_size},
    {"%clock64", ir::Special::clock},       {"%globaltimer", ir::Special::clock},
};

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

Value fetch(Emitter& emitter, ir::Special which) {
  return emitter.produce(ir::ReadSpecial{.which = which});
}

Value with_leeway(Emitter& emitter, Value here) {
  return Math{emitter, Type::u32}.apply(Primitive::add, here,
                                        fetch(emitter, ir::Special::tolerance));
}

}  // namespace

Value lane_index(Emitter& emitter) {
  return Math{emitter, Type::u32}.bit_and(
      with_leeway(emitter, fetch(emitter, ir::Special::thread_index)), 31);
}

std::optional<Value> read_special(Emitter& emitter, std::string_view name) {
  const Math u32{emitter, Type::u32};
  if (const auto value = look_up(constant_registers, name)) return with_leeway(emitter, *value);
  if (const auto which = look_up(direct_registers, name)) return fetch(emitter, *which);
  if (const auto shift = look_up(clock_shifts, name)) {
    const Value clock = fetch(emitter, ir::Special::clock);
    return emitter.convert(Type::u64, Type::u32,
                           Math{emitter, Type::u64}.shift_right(clock, *shift));
  }
  if (const auto mask = look_up(lane_masks, name)) {
    const Value shifted = u32.shift_left(mask->pattern, lane_index(emitter));
    return mask->inverted ? u32.bit_not(shifted) : shifted;
  }
  if (name == "%laneid") return lane_index(emitter);
  if (name == "%warpid") {
    return with_leeway(emitter, u32.shift_right(fetch(emitter, ir::Special::thread_index), 5));
  }
  if (name == "%smid") {
    const Value block = fetch(emitter, ir::Special::block_index);
    return with_leeway(emitter, u32.apply(Primitive::rem, block, multiprocessors));
  }
  return std::nullopt;
}

}  // namespace atomcheck::ptx
