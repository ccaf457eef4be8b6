// What an engine is given, and what it gives back. Both engines implement run(Image) -> Outcome.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.h"
#include "model/history.h"
#include "model/semantics.h"

namespace atomcheck::launch {

// Part of the name of the shared array into which the shared entry copies its block's window.
inline constexpr std::string_view shared_window_name = "atomcheck_shared_window";

// Where a case's allocation lies. Inside a call, the rest of the arena is out of bounds.
struct Allocation {
  std::uint32_t first_block = 0;
  std::uint32_t blocks = 0;
  std::uint32_t window = 0;  // in the arena; in shared memory it is at the shared array's start
  std::uint32_t window_bytes = 0;
  std::uint32_t size = 0;  // the allocation starts atomcheck_guard_bytes into the window
  Gap filled;              // the case's gap, if its zeros are in the arena; both sizes count them
  std::uint32_t rounds = 0;
  std::uint32_t slots = 0;  // in the arena
};

// The slots of an implicit case follow the arena, on the GPU alone. One kernel writes them before
// the main launch, and another checks them after it. Both are 0 for any other launch.
struct ImplicitSlots {
  std::uint32_t kernel_blocks = 0;
  std::size_t bytes = 0;
};

enum class Phase : std::uint8_t { setup, main, verify };

// The launches of the same kernel, by one thread each, that go with the main one.
struct Phases {
  bool setup = false;   // before it, once for each time that the module's variables start afresh
  bool verify = false;  // after it
  bool afresh = false;  // the variables start afresh for this run, even on a GPU

  bool operator==(const Phases&) const = default;
};

struct Image {
  Space space = Space::global;
  std::uint32_t blocks = 0;
  std::uint32_t threads_per_block = 0;
  std::uint32_t dynamic_shared_bytes = 0;  // for the subject's own use
  std::vector<std::uint8_t> arena;
  std::vector<Allocation> allocations;  // one for each case, in order of their blocks
  Phases phases;
  Phase phase = Phase::main;  // the one that this image is for
  Axes block_axes;
  Axes grid_axes;
  CellBits cell_mask = ~CellBits{0};
  bool has_wide_values = false;  // each call has a second slot, for the high halves
  ImplicitSlots implicit;

  // The simulator's only, for a launch of one case, whose window ends the arena.
  Gap gap;
  std::optional<std::uint32_t> address;
};

// One call as the simulator saw it. Times count from 1.
struct CallSpan {
  std::uint32_t thread = 0;  // in the whole launch
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  std::uint32_t commit = 0;  // its last change to the allocation, or else its last read of it
};

// An access that stayed in the window but left the allocation.
struct GuardAccess {
  std::uint32_t span = 0;   // into Outcome::spans
  std::int64_t offset = 0;  // from the allocation's start
  std::uint32_t size = 0;
};

struct Outcome {
  Ending ending = Ending::completed;
  std::string detail;
  std::vector<std::uint8_t> arena;

  // The simulator's only.
  std::vector<CallSpan> spans;  // in the order in which they began
  std::vector<GuardAccess> guard_accesses;
  std::vector<GuardChange> gap_changes;
  std::vector<Violation> violations;  // that no value shows; their calls are spans
};

}  // namespace atomcheck::launch
