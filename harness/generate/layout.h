// Allocations and views that put cells at every offset of a word, and at the edges.
#pragma once

#include "generate/domain.h"
#include "generate/random.h"
#include "model/case.h"

namespace atomcheck::generate {

struct Layout {
  Case input;                    // its memory is filled with neighbours; it has no calls yet
  std::uint32_t first_cell = 0;  // the index of the first of the cells that were asked for
};

// A view with `cells` consecutive elements somewhere in it.
Layout any_layout(Random& rng, const Domain& domain, std::uint32_t cells);

// The same, with the first cell at the start of a 32-bit word.
Layout word_layout(Random& rng, const Domain& domain, std::uint32_t cells);

// The most cells that can be asked for.
std::uint32_t max_cells(const Domain& domain);

}  // namespace atomcheck::generate
