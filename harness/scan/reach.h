// Which code may lead to an atomic instruction, going by the names in it. Names work in templates
// and in files that do not compile. They err on the side of yes, and nvcc has the last word.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "scan/function.h"

namespace atomcheck::scan {

// Whether the code calls one of CUDA's or libcu++'s atomics, or has assembly with one.
bool has_built_in_atomic(std::string_view code);

// The first line of a source file that does, outside comments; or 0.
std::uint32_t first_line_with_atomic(std::string_view source);

// Whether a source file is worth a compiler's time: it calls something that is named atomic.
bool may_hold_atomics(std::string_view source);

// The functions that hold an atomic, name one that does, and so on.
std::vector<Function> those_reaching_atomics(std::vector<Function> functions);

}  // namespace atomcheck::scan
