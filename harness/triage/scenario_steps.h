// Picks out the steps of a scenario's run that tell its story. Most of a launch's threads only do
// their work undisturbed, and would bury the two or three that race.
#pragma once

#include <span>
#include <vector>

#include "engine/simulation.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// The events of verify, and of the threads that the shrunk schedule steers, that read or wrote a
// value that went stale, or that ended the run. All events, if they are few.
std::vector<sim::Event> telling_events(std::span<const sim::Event> events, const Evidence& evidence,
                                       const engine::Simulation& simulation);

}  // namespace atomcheck::triage
