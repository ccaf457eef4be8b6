// Which calls must come before which: program order, and real-time order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "judge/cell.h"

namespace atomcheck::judge {

inline constexpr std::uint32_t no_call = ~0U;

struct Precedence {
  // A call that is marked unordered neither precedes nor follows another.
  explicit Precedence(std::span<const Operation> calls, const std::vector<bool>& unordered = {});

  bool admits(std::span<const std::uint32_t> order) const;

  std::vector<std::uint32_t> previous;  // in the same thread
  std::vector<bool> followed;           // by another call of the same thread
  // No earlier than that of `previous`, so that sorting by it gives an order that is admitted.
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> end;
  bool binds = false;                      // some call must precede another
  std::uint32_t self_preceding = no_call;  // a call whose times contradict its thread's order
};

}  // namespace atomcheck::judge
