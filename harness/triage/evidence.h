// A run that shows a violation, and the search for one.
#pragma once

#include <optional>

#include "engine/runner.h"
#include "judge/judge.h"
#include "model/policy.h"
#include "sim/scheduler.h"

namespace atomcheck::triage {

struct Evidence {
  Engine engine = Engine::sim;
  Case input;
  engine::Trial trial;
  Violation violation;
  std::vector<sim::TaskId> steered;  // of a shrunk schedule: the tasks whose timing matters
};

// Judges a trial of a subject whose single calls have been seen to follow `learned`.
judge::Judgement judge_trial(const Semantics& semantics, const Policy& learned, const Case& input,
                             const engine::Trial& trial);

// Looks for that kind of violation in about `runs` runs of the case.
std::optional<Evidence> find_evidence(engine::Runner& runner, const Policy& learned,
                                      const Case& input, Kind kind, unsigned runs);

inline constexpr std::size_t usual_tries_alone = 96;

// A history under contention can be wrong because a call is wrong even alone, and is then no sign
// of a race. Gives such a call, if the evidence is of a race and holds one.
std::optional<Evidence> fault_alone(engine::Runner& runner, const Policy& learned,
                                    const Evidence& evidence,
                                    std::size_t most_tries = usual_tries_alone);

}  // namespace atomcheck::triage
