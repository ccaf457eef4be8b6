// Decides what a call claims to do, from its name and its behaviour. Where a name is clear it says
// what was meant, and any difference is left for `check` to find. Where it is not, or where the
// call is partly a scan's own guess, the behaviour must bear the claim out.
#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "scan/behaviour.h"
#include "scan/calls.h"

namespace atomcheck::scan {

struct TargetBehaviour {
  Arch arch;
  std::vector<Behaviour> spaces;
};

struct Claim {
  Semantics semantics;
  std::vector<Space> spaces;
  std::vector<Arch> archs;  // less those on which the function refuses to run
  unsigned block_size = 0;
};

inline constexpr std::string_view refusal =
    "it refuses every call, with a trap, an assertion or a message";

// Takes at least one target.
std::variant<Claim, Obstacle> infer(const Candidate& candidate,
                                    const std::vector<TargetBehaviour>& targets);

}  // namespace atomcheck::scan
