// Decides whether a history is one that a correct atomic could have had.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/case.h"
#include "model/history.h"
#include "model/policy.h"
#include "model/violation.h"

namespace atomcheck::judge {

struct Judgement {
  // At most one of each kind: the faults, and the policy's caveats that the history needs.
  std::vector<Violation> violations;
  bool undecided = false;  // some cell is neither cleared nor refuted
  bool sensitive = false;  // losing any one of the calls would have shown
};

// A history that ended inconclusively is undecided.
Judgement judge(const Semantics& semantics, const Policy& policy, const Case& input,
                const History& history);

struct Observation {
  const Case* input;
  const History* history;
};

// The policy for judging a subject, from its solo cases: the NaN rule that it is told to follow,
// or else the one that it follows most, and the caveats that those cases need.
Policy learn(const Semantics& semantics, std::span<const Observation> solos);

}  // namespace atomcheck::judge
