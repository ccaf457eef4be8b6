// Checks what the calls should have left alone: other elements, and all beyond the allocation.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/case.h"
#include "model/history.h"
#include "model/kind.h"
#include "model/violation.h"

namespace atomcheck::judge {

// Keeps the first violation of each kind.
void record(std::vector<Violation>& violations, Violation violation);

class NeighbourChecker {
 public:
  NeighbourChecker(Format format, KindSet caveats, const Case& input, const History& history,
                   std::vector<Violation>& violations)
      : format_(format),
        caveats_(caveats),
        input_(input),
        history_(history),
        violations_(violations) {}

  void check_overruns();

  // The rest need a completed history.
  void check_guards();
  void check_untouched(std::uint32_t from, std::uint32_t to);  // offsets of whole lanes
  void check_bystander(std::span<const std::uint32_t> calls);  // all those on one element

 private:
  // The subject's first call whose target lies in the same aligned word as the byte, if any.
  std::vector<std::uint32_t> calls_beside(std::int64_t offset) const;
  void compare_lane(Format lane, std::uint32_t offset, Bits expected, Bits observed,
                    std::span<const std::uint32_t> bystander_calls);

  Format format_;
  KindSet caveats_;
  const Case& input_;
  const History& history_;
  std::vector<Violation>& violations_;
};

}  // namespace atomcheck::judge
