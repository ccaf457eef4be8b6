#include "judge/neighbours.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace atomcheck::judge {
namespace {

bool has_kind(const std::vector<Violation>& violations, Kind kind) {
  return std::ranges::find(violations, kind, &Violation::kind) != violations.end();
}

// Whether the bytes lie in the aligned 32-bit words that the element at `target` has a part in.
bool is_within_word(Format format, std::int64_t target, std::int64_t offset, std::int64_t size) {
  const std::int64_t first = target / 4 * 4;
  return first <= offset && offset + size <= first + std::max(bytes_of(format), 4U);
}

bool is_canonicalised(Format lane, Bits before, Bits after) {
  if (is_nan(lane, before)) return is_nan(lane, after);
  return is_float(lane) && before == sign_bit(lane) && after == 0;
}

}  // namespace

void record(std::vector<Violation>& violations, Violation violation) {
  if (!has_kind(violations, violation.kind)) violations.push_back(std::move(violation));
}

void NeighbourChecker::check_overruns() {
  for (const Overrun& overrun : history_.overruns) {
    const std::uint32_t target = offset_of(input_, format_, input_.calls[overrun.call].index);
    const bool padding = is_within_word(format_, target, overrun.offset, overrun.size);
    const Kind kind = padding ? Kind::needs_padding : Kind::out_of_bounds;
    if (has_kind(violations_, kind)) continue;
    violations_.push_back(
        {.kind = kind,
         .message = fmt::format(
             "a call on byte {} of a {}-byte allocation accessed bytes {} to {}, "
             "{} its target's aligned word",
             input_.gap.widen(target), input_.initial.size() + input_.gap.bytes,
             input_.gap.widen(overrun.offset), input_.gap.widen(overrun.offset) + overrun.size - 1,
             padding ? "within" : "outside"),
         .offset = target,
         .calls = {overrun.call}});
  }
}

std::vector<std::uint32_t> NeighbourChecker::calls_beside(std::int64_t offset) const {
  for (std::uint32_t index = 0; index < input_.calls.size(); ++index) {
    const Call& call = input_.calls[index];
    const std::uint32_t target = offset_of(input_, format_, call.index);
    if (call.role == Role::subject && is_within_word(format_, target, offset, 1)) return {index};
  }
  return {};
}

void NeighbourChecker::check_guards() {
  for (const GuardChange& change : history_.guard_changes) {
    std::vector<std::uint32_t> calls = calls_beside(change.offset);
    const Kind kind = calls.empty() ? Kind::out_of_bounds : Kind::neighbour_changed;
    record(violations_,
           {.kind = kind,
            .message = fmt::format(
                "byte {}, outside the {}-byte allocation, went from {} to {}",
                input_.gap.widen(change.offset), input_.initial.size() + input_.gap.bytes,
                to_hex(Format::u8, change.before), to_hex(Format::u8, change.after)),
            .offset = change.offset,
            .calls = std::move(calls)});
  }
}

void NeighbourChecker::compare_lane(Format lane, std::uint32_t offset, Bits expected, Bits observed,
                                    std::span<const std::uint32_t> bystander_calls) {
  if (expected == observed) return;
  const bool tolerated = caveats_.contains(Kind::neighbour_canonicalised) &&
                         is_canonicalised(lane, expected, observed);
  const Kind kind = tolerated ? Kind::neighbour_canonicalised : Kind::neighbour_changed;
  if (has_kind(violations_, kind)) return;

  Violation violation{
      .kind = kind,
      .message = fmt::format("the neighbour at byte {}, which {}, went from {} to {}",
                             input_.gap.widen(offset),
                             bystander_calls.empty() ? "no call targets" : "other code is using",
                             describe(lane, expected), describe(lane, observed)),
      .offset = offset,
      .calls = calls_beside(offset)};
  if (lane == lane_format(format_)) {
    violation.expected = expected;
    violation.observed = observed;
  }
  violation.calls.insert(violation.calls.end(), bystander_calls.begin(), bystander_calls.end());
  violations_.push_back(std::move(violation));
}

void NeighbourChecker::check_untouched(std::uint32_t from, std::uint32_t to) {
  const auto before = input_.initial.begin();
  if (std::equal(before + from, before + to, history_.final.begin() + from)) return;
  for (std::uint32_t offset = from; offset < to;) {
    // An allocation may end in part of a lane.
    const bool whole = offset + bytes_of(lane_format(format_)) <= to;
    const Format lane = whole ? lane_format(format_) : Format::u8;
    compare_lane(lane, offset, static_cast<Bits>(load(input_.initial, offset, lane)),
                 static_cast<Bits>(load(history_.final, offset, lane)), {});
    offset += bytes_of(lane);
  }
}

void NeighbourChecker::check_bystander(std::span<const std::uint32_t> calls) {
  const Format half = lane_format(format_);
  const std::uint32_t offset = offset_of(input_, format_, input_.calls[calls.front()].index);
  CellBits left = load(input_.initial, offset, format_);
  const auto expect_left = [&](CellBits found, std::span<const std::uint32_t> witness) {
    for (unsigned lane = 0; lane < lanes_of(format_); ++lane) {
      compare_lane(half, offset + lane * bytes_of(half), lane_of(format_, left, lane),
                   lane_of(format_, found, lane), witness);
    }
  };
  for (std::size_t place = 0; place < calls.size(); ++place) {
    expect_left(history_.records[calls[place]].returned, calls.subspan(place, 1));
    left = input_.calls[calls[place]].operand;
  }
  expect_left(load(history_.final, offset, format_), calls.last(1));
}

}  // namespace atomcheck::judge
