// Puts one compiled subject, mutated or not, to check and to the prover.
#pragma once

#include <cstdint>
#include <string>

#include "engine/target.h"

namespace atomcheck::mutation {

struct Fate {
  bool killed = false;  // check found a fault
  bool proved = false;
  std::string detail;  // the fault; else what kept check or the proof from an answer
};

// Both probes have one kernel, for global memory.
Fate put_on_trial(const engine::Target& checked, const probe::Probe& proved, unsigned lanes,
                  std::uint64_t seed);

}  // namespace atomcheck::mutation
