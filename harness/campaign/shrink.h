// Makes a counterexample as small as it can be while it shows the same kind of violation.
#pragma once

#include "campaign/evidence.h"
#include "campaign/simulation.h"

namespace atomcheck::campaign {

// Evidence from the GPU moves to the simulator if that can show it too.
Evidence shrink(Evidence evidence, Runner& found_by, Simulation& simulation, const Policy& learned);

}  // namespace atomcheck::campaign
