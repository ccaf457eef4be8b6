// The inner loop: the instructions that touch nothing but a thread's registers.
#pragma once

#include <cstdint>
#include <span>

#include "sim/code.h"
#include "sim/lanes.h"

namespace atomcheck::sim {

// Lanes of one warp that run together.
struct Path {
  ir::Label pc = 0;
  LaneMask lanes = 0;
  ir::Label rejoin = ir::no_label;  // where they wait for the rest of their warp
};

struct Stretch {
  std::uint32_t instructions = 0;  // of each lane
  bool looped = false;             // it took a backward branch
  bool out_of_fuel = false;
  bool approximated = false;
};

// Moves `path` on until it meets an effect, a branch that parts its lanes or the place where it
// rejoins, or until it has looped for `fuel` instructions. `registers` are those of lane 0.
// `outcomes` is Run::outcomes, or empty.
Stretch interpret(const Code& code, Path& path, std::uint64_t* registers, std::int64_t fuel,
                  std::span<std::uint8_t> outcomes);

// The lanes of `path` that take the branch at which it stands.
LaneMask lanes_taking_branch(const Code& code, const Path& path, const std::uint64_t* registers);

}  // namespace atomcheck::sim
