// Proves subjects. What the prover refutes counts once the simulator has shown it too, and code
// that it cannot follow has its schedules explored up to a bound.
#pragma once

#include <span>

#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::prove {

// A result passes only if every obligation is proved in every space. Throws UserError if there is
// no compiler.
Report prove_all(std::span<const Subject> subjects, const pipeline::Options& options);

}  // namespace atomcheck::prove
