// Keeps the states of a warp's retry loop finitely many, by putting unknowns in the place of values
// that would differ in every round. Values that are equal stay equal.
#pragma once

#include <cstdint>
#include <vector>

#include "symbolic/code.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// One arrival at a loop's head.
struct Arrival {
  // Where the lanes stand, and their flags: those say who is done, and must not be forgotten.
  std::vector<std::int64_t> place;
  std::vector<std::pair<LoopValue, std::uint64_t>> shapes;
};

// `earlier` are the arrivals on the way to this one. What is seen to keep changing is added to
// `changing`, and is forgotten from then on.
Arrival widen(const Code& code, Path& path, const std::vector<Arrival>& earlier,
              std::set<LoopValue>& changing);

}  // namespace atomcheck::symbolic
