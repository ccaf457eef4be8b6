// Draws the schedulers that a scenario runs under. A scenario has one case and no values to vary,
// so all the variety is here: who runs, for how long, and how often a load is stale.
#pragma once

#include <cstdint>
#include <memory>

#include "model/case.h"
#include "sim/scheduler.h"

namespace atomcheck::engine {

class ScenarioSchedules {
 public:
  std::unique_ptr<sim::Scheduler> draw(const Case& scenario, std::uint64_t seed) const;

  // A run took this many steps, which tells where in the next ones a preemption may fall.
  void note_length(std::uint32_t steps);

 private:
  std::uint32_t usual_steps_ = 0;
};

}  // namespace atomcheck::engine
