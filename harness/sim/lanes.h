// A set of a warp's lanes, or of a block's warps, as a bit mask.
#pragma once

#include <bit>
#include <cstdint>

namespace atomcheck::sim {

using LaneMask = std::uint32_t;

constexpr LaneMask lane_bit(unsigned lane) {
  return LaneMask{1} << lane;
}
constexpr LaneMask first_lanes(unsigned count) {
  return count >= 32 ? ~LaneMask{0} : lane_bit(count) - 1;
}
constexpr unsigned first_lane(LaneMask lanes) {
  return static_cast<unsigned>(std::countr_zero(lanes));
}
constexpr bool is_one_lane(LaneMask lanes) {
  return (lanes & (lanes - 1)) == 0;
}
constexpr unsigned count_lanes(LaneMask lanes) {
  return is_one_lane(lanes) ? unsigned{lanes != 0} : static_cast<unsigned>(std::popcount(lanes));
}

// The lanes of a mask as a range, lowest first.
struct EachLane {
  LaneMask rest;

  EachLane begin() const { return *this; }
  static EachLane end() { return {0}; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const EachLane&) const = default;
};

}  // namespace atomcheck::sim
