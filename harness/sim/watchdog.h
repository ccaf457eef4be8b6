// Tells a hang from bad luck in scheduling. A hang needs proof: a state that recurs although every
// task that can run does, or no task that can run.
#pragma once

#include "sim/machine.h"

namespace atomcheck::sim {

// No task is worth running, or no call has ended for longer than contention would explain.
inline bool is_stalled(const Machine& machine) {
  constexpr std::uint64_t steps_per_caller = 64;
  const std::uint64_t patience =
      steps_per_caller * (machine.threads_in_calls() + 1) + machine.options().patience;
  return machine.runnable().empty() || machine.activity().steps_since_progress > patience;
}

// Runs the machine fairly until a call ends. Throws a Halt if none ever will.
void resolve_stall(Machine& machine);

}  // namespace atomcheck::sim
