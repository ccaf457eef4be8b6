// Launches of the sweeping probe: every 16-bit old value, with a run of operands.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "launch/image.h"
#include "model/case.h"

namespace atomcheck::launch {

inline constexpr std::uint32_t sweep_values = 1 << 16;

Image sweep_image(const Semantics& semantics, Space space, std::uint32_t first_operand,
                  std::uint32_t operands);

struct Pair {
  Bits old = 0;
  Bits operand = 0;
};

struct SweepResult {
  std::span<const std::uint8_t> stored;  // 16 bits for each [operand][old]; lies in the arena
  std::vector<Pair> oddities;            // where anything but the stored value was amiss
  bool has_more_oddities = false;
};

SweepResult read_sweep(const std::vector<std::uint8_t>& arena);

// The call that the sweep makes for a pair at index 0 or 1, as an ordinary case.
Case case_of_pair(const Semantics& semantics, Space space, Pair pair, std::uint32_t index);

}  // namespace atomcheck::launch
