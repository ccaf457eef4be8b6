// A counterexample as lines of text.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

// "thread 0: add @0, 1 (0x3c00) returns 0 (0x0000)".
std::string call_line(const Counterexample& example, std::size_t index);

// The memory and the calls, in decimal and hex.
std::vector<std::string> input_lines(const Counterexample& example);

// The interleaving, with a column for each thread and time running down.
std::vector<std::string> step_lines(const Counterexample& example, std::size_t width);

// The violation's expected or observed value; nothing if it has none.
std::string value_text(const Counterexample& example, const std::optional<CellBits>& value);

}  // namespace atomcheck::report
