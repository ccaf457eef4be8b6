#include "generate/operands.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

bool is_restricted(const Semantics& semantics) {
  return is_float(semantics.format) ? semantics.finite_values : semantics.op == Op::div;
}

bool is_allowed_value(const Semantics& semantics, Bits value) {
  for (unsigned lane = 0; lane < lanes_of(semantics.format); ++lane) {
    if (!is_finite(lane_format(semantics.format), lane_of(semantics.format, value, lane))) {
      return false;
    }
  }
  return true;
}

bool is_admissible_in_order(const Semantics& semantics, Bits cell, std::span<const Arguments> calls,
                            std::span<const std::size_t> order) {
  for (const std::size_t index : order) {
    const auto [operand, expected] = calls[index];
    if (!oracle::is_defined(semantics.format, semantics.op, cell, operand)) return false;
    cell = oracle::apply(semantics.format, semantics.op, cell, operand, expected);
    for (const Bits value : {cell, operand, expected}) {
      if (!is_allowed_value(semantics, value)) return false;
    }
  }
  return true;
}

}  // namespace

Bits in_every_lane(Format format, Bits lane) {
  return lanes_of(format) == 2 ? lane | lane << width_of(lane_format(format)) : lane;
}

Arguments neutral_beside(const Semantics& semantics, const Arguments& other) {
  const Format format = semantics.format;
  const Format lane = lane_format(format);
  switch (semantics.op) {
    case Op::add: return {is_float(lane) ? in_every_lane(format, sign_bit(lane)) : 0};
    case Op::sub:
    case Op::bit_or:
    case Op::bit_xor: return {0};
    case Op::mul:
    case Op::div: return {in_every_lane(format, oracle::from_scaled(lane, 1))};
    case Op::bit_and: return {format == Format::boolean ? 1 : mask_of(format)};
    case Op::cas: return {other.expected, other.expected};
    case Op::min:
    case Op::max:
    case Op::exch: break;
  }
  return other;
}

bool is_admissible(const Semantics& semantics, Bits initial, std::span<const Arguments> calls) {
  if (!is_restricted(semantics)) return true;
  if (!is_allowed_value(semantics, initial)) return false;
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    if (!is_admissible_in_order(semantics, initial, calls, order)) return false;
  } while (calls.size() <= 4 && std::ranges::next_permutation(order).found);
  return true;
}

bool is_admissible(const Semantics& semantics, const Case& input) {
  if (!is_restricted(semantics)) return true;
  std::map<std::uint32_t, std::vector<Arguments>> calls_on;
  for (const Call& call : input.calls) {
    if (call.role == Role::subject) calls_on[call.index].push_back({call.operand, call.expected});
  }
  return std::ranges::all_of(calls_on, [&](const auto& cell) {
    const std::uint32_t offset = offset_of(input, semantics.format, cell.first);
    return is_admissible(semantics, load(input.initial, offset, semantics.format), cell.second);
  });
}

}  // namespace atomcheck::generate
