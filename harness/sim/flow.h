// The parts of a program that the simulator has to watch.
#pragma once

#include <vector>

#include "ir/flow.h"

namespace atomcheck::sim {

// The registers that some path reads before it writes them.
std::vector<ir::Register> read_before_written(const ir::Program& program);

// The backward slice of everything that steers control or reaches memory. It leaves out such things
// as a retry counter that decides only whether and how long to sleep.
//
// A delay loop, which has no effect and no result in the slice, is left out too, except for a
// thread that is inside it. If all else recurs, the call hangs whether or not that loop ends.
struct Slice {
  std::vector<bool> instructions;
  std::vector<std::vector<ir::Register>> registers;  // for each instruction, on entry to it
  std::vector<bool> in_delay;  // of each instruction; there the slice includes all loops
};

Slice slice_of(const ir::Program& program);

// Whether both sides of a branch do something that other threads can see before they rejoin.
bool order_of_sides_matters(const ir::Program& program, ir::Label branch);

}  // namespace atomcheck::sim
