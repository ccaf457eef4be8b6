// Recognises common mistakes by what they do to the bits, never by how their source reads.
#pragma once

#include <span>
#include <string>

#include "engine/simulation.h"
#include "sim/simulator.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// A sentence or two; empty unless the evidence picks one cause. `events` may be empty.
std::string likely_cause(engine::Simulation& simulation, const Evidence& evidence,
                         std::span<const sim::Event> events);

}  // namespace atomcheck::triage
