// A large case whose calls follow from a rule and a short table, so that a GPU can write them out.
#pragma once

#include <cstdint>
#include <vector>

#include "model/case.h"
#include "model/placement.h"
#include "support/rounding.h"

namespace atomcheck {

struct ImplicitCase {
  struct Arguments {
    Bits operand = 0;
    Bits expected = 0;  // for cas
  };

  Case frame;                    // all but the calls, in global memory and with no gap
  std::uint32_t first_cell = 0;  // in the view
  Placement placement;
  std::vector<Bits> initials;        // one for each plan; the frame's cells hold these
  std::vector<Arguments> arguments;  // plan after plan

  std::uint32_t threads() const { return frame.blocks * frame.threads_per_block; }
  std::uint32_t rounds() const { return ceil_div(placement.calls(), threads()); }
};

// For calls that return nothing: the one value that each plan may leave.
struct PlanFinals {
  std::vector<Bits> values;
  bool are_sensitive = true;
};

// The same case with its calls written out.
Case expand(const ImplicitCase& input);

}  // namespace atomcheck
