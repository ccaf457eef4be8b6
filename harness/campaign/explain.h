// Turns evidence into a finding that a person can read and a file can hold.
#pragma once

#include "campaign/evidence.h"
#include "campaign/simulation.h"

namespace atomcheck::campaign {

// `device` and `seed` are those of the run that found it.
Finding explain(const Evidence& evidence, Simulation& simulation, const std::string& device,
                std::uint64_t seed);

}  // namespace atomcheck::campaign
