// What the simulator does for a proof: it refutes what it can first, shows the prover's
// counterexamples with real calls, and searches where the prover cannot settle.
#pragma once

#include <cstdint>
#include <string>

#include "engine/simulation.h"
#include "results/result_builder.h"
#include "symbolic/prove.h"

namespace atomcheck::prove {

// How far the walk through every schedule got.
struct Explored {
  std::uint64_t races = 0;
  std::uint64_t complete = 0;
  std::uint64_t schedules = 0;
  std::uint64_t most_calls = 0;  // in a race that was completed

  std::string describe() const;
};

// A campaign that takes a small part of a compile's time.
void refute_quickly(engine::Simulation& simulation, std::uint64_t seed,
                    results::ResultBuilder& builder);

// Runs the witnesses of `proof`. Unless that is complete, goes on with every schedule of tiny
// races, and then with a campaign that favours the witnesses' values.
void search_for_faults(engine::Simulation& simulation, const symbolic::Proof& proof,
                       std::uint64_t seed, results::ResultBuilder& builder, Explored& explored);

}  // namespace atomcheck::prove
