// Turns evidence into a finding that a person can read and a file can hold.
#pragma once

#include "engine/simulation.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// `device` and `seed` are those of the run that found it.
Finding explain(const Evidence& evidence, engine::Simulation& simulation, const std::string& device,
                std::uint64_t seed);

}  // namespace atomcheck::triage
