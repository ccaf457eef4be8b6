// What a reproducer looks at after its kernel, and every way in which that may be right.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::reproduce {

// One lane of one element. A reproducer prints it as "memory 0x01, results 0x00 0x01".
struct Outcomes {
  Format format = Format::u8;
  bool any_nan_will_do = false;  // every NaN is then printed as "NaN"
  bool shows_memory = false;
  std::int64_t offset = 0;           // from the allocation's start
  std::vector<std::uint32_t> calls;  // those whose results are shown
  unsigned offset_in_result = 0;

  std::set<std::string> right;  // empty if the fault is that the kernel does not end well
  bool tells_the_fault = true;  // what the case observed is not among them
};

// The reproducer puts this many bytes of this value on each side of the allocation.
inline constexpr std::int64_t guard_bytes = 16;
inline constexpr std::uint8_t guard_value = 0xa5;

// `semantics` is the probe's. Throws UserError if there are too many right outcomes to list.
Outcomes outcomes_of(const Counterexample& example, const Semantics& semantics);

}  // namespace atomcheck::reproduce
