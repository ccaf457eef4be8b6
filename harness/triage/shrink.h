// Makes a counterexample as small as it can be while it shows the same kind of violation.
#pragma once

#include "engine/simulation.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// Evidence from the GPU moves to the simulator if that can show it too.
Evidence shrink(Evidence evidence, engine::Runner& found_by, engine::Simulation& simulation,
                const Policy& learned);

}  // namespace atomcheck::triage
