// Notices that a task has come back to an earlier state while memory stood still. Running it again
// is pointless until something that it read changes. This only guides scheduling; it proves no
// hang.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "sim/memory.h"

namespace atomcheck::sim {

// A summary of a set of granules: several may share a bit.
using Footprint = std::uint64_t;

constexpr Footprint footprint_of(Pointer pointer) {
  return Footprint{1} << (pointer.address / granule_bytes % 61);
}

class SpinDetector {
 public:
  void note_access(Pointer pointer) { watched_ |= footprint_of(pointer); }
  Footprint watched() const { return watched_; }

  // Whether memory has stood still since the task last paused.
  bool is_quiet(std::uint64_t changes) const { return changes == changes_at_pause_; }

  void forget() { count_ = 0; }

  // The task goes on from where it paused, after this many changes to memory in all.
  void resume(std::uint64_t changes) {
    if (changes == changes_) return;
    start_over(changes);
    if (last_state_) remember(*last_state_);
  }

  // The task pauses, in a state that may not have been worth hashing. True if it is a repeat.
  bool pause(std::uint64_t changes, std::optional<std::uint64_t> state) {
    if (changes != changes_) start_over(changes);
    changes_at_pause_ = changes;
    last_state_ = state;
    if (!state) return false;
    const auto end = states_.begin() + std::min<std::size_t>(count_, states_.size());
    if (std::find(states_.begin(), end, *state) != end) return true;
    remember(*state);
    return false;
  }

 private:
  void start_over(std::uint64_t changes) {
    changes_ = changes;
    watched_ = 0;
    forget();
  }

  void remember(std::uint64_t state) { states_[count_++ % states_.size()] = state; }

  std::uint64_t changes_ = 0;  // when the states below were seen
  std::uint64_t changes_at_pause_ = 0;
  Footprint watched_ = 0;
  std::optional<std::uint64_t> last_state_;
  std::uint32_t count_ = 0;
  std::array<std::uint64_t, 12> states_{};
};

}  // namespace atomcheck::sim
