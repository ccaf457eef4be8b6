// Holds calls on one cell to the memory order that their subject claims. Each call has a payload: a
// plain store just before it. A call that follows another in the cell's order must then be unable
// to miss the other's payload. Where only one side is claimed, a fence stands in for the other.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/violation.h"
#include "sim/memory.h"
#include "sim/memory_model.h"
#include "sim/simulator.h"

namespace atomcheck::sim {

class OrderMonitor {
 public:
  explicit OrderMonitor(MemoryModel& model) : model_(model) {}

  void reset(const OrderClaim& claim, std::uint32_t threads, Space space);

  void begin_call(std::uint32_t thread, Actor actor);

  // Comes before the model performs the access.
  void note_access(const Access& access, const Place& place, const Version& version, bool changes);

  // The threads that pass one shuffle or barrier together name the same meeting.
  void note_meeting(std::uint32_t thread, std::uint64_t meeting);

  void end_call(std::uint32_t thread, Actor actor, std::uint32_t span);

  // Once all calls have ended. The violation's calls are spans: the earlier, then the later.
  std::optional<Violation> first_violation() const;

 private:
  static constexpr std::uint32_t none = ~0U;

  struct MonitoredCall {
    std::uint32_t thread = 0;
    std::uint32_t span = 0;
    WriteId payload;
    View known;                    // at its end
    std::uint32_t follows = none;  // the call whose value it read or replaced
    std::uint64_t meeting = 0;     // its last
    bool accessed = false;
    bool changed = false;
    bool is_sequenced = true;  // a fence.sc came between its payload and its access to the cell
  };

  // For each call, the one that went to the cell on its behalf, which is mostly itself.
  std::vector<std::uint32_t> leaders() const;
  Violation missed_payload(const MonitoredCall& earlier, const MonitoredCall& later) const;

  MemoryModel& model_;
  OrderClaim claim_;
  bool spans_blocks_ = false;
  std::vector<MonitoredCall> calls_;
  std::vector<std::uint32_t> current_;  // each thread's call
  std::uint32_t last_change_ = none;
};

}  // namespace atomcheck::sim
