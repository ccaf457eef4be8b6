// Recognises common mistakes by what they do to the bits, never by how their source reads.
#pragma once

#include <span>
#include <string>

#include "campaign/evidence.h"
#include "campaign/target.h"
#include "sim/simulator.h"

namespace atomcheck::campaign {

// A sentence or two; empty if the pattern is not known. `events` may be empty.
std::string likely_cause(const Target& target, const Evidence& evidence,
                         std::span<const sim::Event> events);

}  // namespace atomcheck::campaign
