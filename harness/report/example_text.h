// A counterexample as lines of text.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

// The memory and the calls, in decimal and hex.
std::vector<std::string> input_lines(const Counterexample& example);

// The interleaving, with a column for each thread and time running down.
std::vector<std::string> step_lines(const Counterexample& example, std::size_t width);

}  // namespace atomcheck::report
