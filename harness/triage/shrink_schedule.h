// Shrinks a scenario's counterexample. Its launch is part of what it asserts, so only the schedule
// can shrink: to the few steps that must come early, and the few loads that must be stale.
#pragma once

#include "engine/simulation.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// Evidence from the GPU moves to the simulator if that can show it too.
Evidence shrink_schedule(Evidence evidence, engine::Simulation& simulation);

}  // namespace atomcheck::triage
