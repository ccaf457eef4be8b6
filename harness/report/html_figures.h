// A counterexample's pictures, as HTML.
#pragma once

#include <string>

#include "model/report.h"

namespace atomcheck::report {

// The bytes around the target before and after, with the target and its neighbours marked.
std::string memory_figure(const Counterexample& example);

// A bar for each call, with the offending ones picked out.
std::string timeline_figure(const Counterexample& example);

}  // namespace atomcheck::report
