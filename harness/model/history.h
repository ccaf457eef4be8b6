// What one run of a case was seen to do.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/format.h"
#include "model/violation.h"

namespace atomcheck {

enum class Ending : std::uint8_t {
  completed,
  out_of_bounds,
  misaligned,
  trap,
  assertion,
  hang,
  inconclusive,  // an unknown instruction, a spent budget, a dead worker
};

struct CallRecord {
  CellBits returned = 0;
  // In a timed history, a call precedes another if its end is less than the other's start.
  std::uint32_t start = 0;
  std::uint32_t end = 0;
  // When it seemed to take effect. Only a hint at an order; 0 where the engine cannot tell.
  std::uint32_t commit = 0;

  bool operator==(const CallRecord&) const = default;
};

// An access that reached past the allocation's edge, and was let through.
struct Overrun {
  std::uint32_t call = 0;   // into Case::calls
  std::int64_t offset = 0;  // from the allocation's start
  std::uint32_t size = 0;

  bool operator==(const Overrun&) const = default;
};

// A guard byte, next to the allocation, that did not keep its value.
struct GuardChange {
  std::int64_t offset = 0;  // from the allocation's start
  std::uint8_t before = 0;
  std::uint8_t after = 0;

  bool operator==(const GuardChange&) const = default;
};

struct History {
  Ending ending = Ending::completed;
  std::string detail;               // why it did not complete, as a sentence for the user
  std::vector<CallRecord> records;  // one for each of Case::calls, if it completed
  std::vector<std::uint8_t> final;  // the allocation, if it completed
  std::vector<Overrun> overruns;
  std::vector<GuardChange> guard_changes;
  // What the engine saw go wrong that no value shows, such as undefined behaviour.
  std::vector<Violation> violations;

  bool operator==(const History&) const = default;
};

// A run that faulted ends its detail with "(at FILE:LINE)". Empty for any other.
inline std::string_view source_of_ending(const History& history) {
  const std::string_view detail = history.detail;
  const std::size_t at = detail.rfind("(at ");
  if (at == std::string_view::npos || !detail.ends_with(')')) return "";
  return detail.substr(at + 4, detail.size() - at - 5);
}

}  // namespace atomcheck
