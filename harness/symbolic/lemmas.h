// What the solver is told about the operations that it is not shown the inside of. Each lemma is a
// term that is true for all values, and the tests evaluate it to see that it is.
#pragma once

#include <cstdint>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// How much of a goal the solver sees as circuits. Each level includes those before it.
enum class Detail : std::uint8_t { bits, conversions, arithmetic, never };

// Below this level, the term is an uninterpreted function of its operands.
Detail detail_needed(Term term);

// Other ways to compute `term`, which give the same bits or else a NaN for a NaN.
std::vector<Term> restatements(Term term, bool through_f64 = true);

// The lemmas about the uninterpreted operations in `goal`, alone and in pairs.
Term lemmas_for(Term goal);

}  // namespace atomcheck::symbolic
