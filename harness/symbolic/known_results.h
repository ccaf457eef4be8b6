// What the solver has shown to be false, in any proof of this run. The proofs of one call in two
// memory spaces or on two targets ask much the same questions, and only the first has to wait.
#pragma once

#include <string>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// The same for formulas that differ only in which variables they are made of.
std::string shape_of(Term formula);

// Any thread may call these.
bool is_known_to_be_false(const std::string& shape);
void note_as_false(const std::string& shape);

}  // namespace atomcheck::symbolic
