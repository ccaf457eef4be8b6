// The arguments of calls, and the rules about which of them a subject can be asked to handle.
#pragma once

#include <span>
#include <vector>

#include "model/case.h"
#include "model/semantics.h"

namespace atomcheck::generate {

struct Arguments {
  Bits operand = 0;
  Bits expected = 0;
};

// A cell's first value, and the arguments of the calls on it.
struct CellPlan {
  Bits initial = 0;
  std::vector<Arguments> calls;
  bool cyclic = false;  // the cell may come back to an earlier value
};

// One lane's value in every lane.
Bits in_every_lane(Format format, Bits lane);

// Arguments that change nothing once a call with `other` has been made.
Arguments neutral_beside(const Semantics& semantics, const Arguments& other);

// False if some order of the calls divides by 0 or MIN by -1, or leaves the finite range when the
// subject asks for finite values. Past four calls, only the given order is tried.
bool is_admissible(const Semantics& semantics, Bits initial, std::span<const Arguments> calls);

// The same, for every cell of a case.
bool is_admissible(const Semantics& semantics, const Case& input);

}  // namespace atomcheck::generate
