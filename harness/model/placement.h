// The rule that says which thread makes which call of an implicit case. The GPU runs it too.
#pragma once

#include <cstdint>

#include "support/hash.h"

namespace atomcheck {

// The GPU checks a cell with one thread for each call, in blocks of this many.
inline constexpr std::uint32_t most_implicit_calls_per_cell = 256;

// A turn is round * threads + thread. The turns go to `width` cells at a time: one run of turns to
// each of them, in a scrambled order, and so on until each has had its calls.
struct Placement {
  std::uint64_t seed = 0;
  std::uint32_t cells = 1;           // a multiple of `width`
  std::uint32_t calls_per_cell = 1;  // a power of two
  std::uint32_t run = 1;             // a power of two, up to `calls_per_cell`
  std::uint32_t width = 1;           // a power of two
  std::uint32_t stride = 1;          // odd; with 1, neighbouring runs go to neighbouring cells
  std::uint32_t plans = 1;           // the lists of operands that the cells choose from

  constexpr std::uint32_t calls() const { return cells * calls_per_cell; }

  constexpr std::uint32_t plan_of(std::uint32_t cell) const {
    return static_cast<std::uint32_t>(mix(~seed, cell)) % plans;
  }

  // The index of a call's arguments among those of all plans. `position` counts the cell's calls.
  constexpr std::uint32_t arguments_of(std::uint32_t cell, std::uint32_t position) const {
    return plan_of(cell) * calls_per_cell + position;
  }

  // It grows with the position.
  constexpr std::uint32_t turn_of(std::uint32_t cell, std::uint32_t position) const {
    const std::uint32_t row = (cell / width * calls_per_cell + position) / run;
    const auto shift = static_cast<std::uint32_t>(mix(seed, row));
    return (row * width + (cell * stride + shift) % width) * run + position % run;
  }
};

}  // namespace atomcheck
