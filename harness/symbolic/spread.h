// The ways in which a few lanes can be spread over cells. Each cell is proved on its own: any of
// the lanes are on it, and the others on any other cells.
#pragma once

#include <vector>

#include "symbolic/path.h"

namespace atomcheck::symbolic {

struct Spread {
  std::vector<unsigned> cells;  // by lane. The target is 0, and the others count up from 1
  CallerSet high = 0;           // where the target is a word, the lanes on its high half
};

std::vector<Spread> spreads_of(unsigned lanes);

// Those with lanes on both halves of the target.
std::vector<Spread> spreads_over_halves(unsigned lanes);

}  // namespace atomcheck::symbolic
