// In lock step, lanes are together if they have taken the same turns since they were last sure to
// be. A loop adds to that list with each round.
#pragma once

#include "symbolic/code.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// Shortens the lists of lanes that wait, and leaves it as it was which of them can be together.
void forget_old_turns(Code& code, Path& path);

}  // namespace atomcheck::symbolic
