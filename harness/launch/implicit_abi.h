// What the kernels that write out and check an implicit case are told, and what they answer. The
// header lies right before the first block's slots, and its offsets count from the arena's start.
#pragma once

#include <cstdint>

#include "model/clearance.h"
#include "model/op_table.h"
#include "model/placement.h"

namespace atomcheck::launch {

inline constexpr std::uint32_t implicit_kernel_threads = most_implicit_calls_per_cell;

// The facts about a format that arithmetic needs. The GPU cannot read the table of formats.
struct NumberFormat {
  Bits infinity = 0;
  std::uint32_t width = 0;
  std::uint32_t fraction_bits = 0;  // 0 for an integer
  std::uint32_t bias = 0;
  bool is_signed = false;

  static NumberFormat of(Format format) {
    return {atomcheck::infinity(format), width_of(format), facts(format).fraction_bits,
            is_float(format) ? static_cast<std::uint32_t>(exponent_bias(format)) : 0,
            facts(format).is_signed};
  }
};

struct alignas(16) ImplicitHeader {
  Placement placement;
  NumberFormat format;
  Op op = Op::add;
  std::uint32_t threads_per_block = 0;
  std::uint32_t threads = 0;
  std::uint32_t first_cell = 0;  // from the window's start
  std::uint32_t original = 0;    // a copy of the window, which no call touches
  std::uint32_t arguments = 0;   // an operand and an expected value for each call of each plan
  std::uint32_t finals = 0;      // what each plan must leave; 0 if the calls return old values

  // The answer.
  std::uint32_t cleared_blocks = 0;
  std::uint32_t is_insensitive = 0;

  Clearance clearance(std::uint32_t kernel_blocks) const {
    if (cleared_blocks != kernel_blocks) return Clearance::unknown;
    return is_insensitive != 0 ? Clearance::legal : Clearance::legal_and_sensitive;
  }
};

}  // namespace atomcheck::launch
