// Large cases for a GPU to write out and check by itself. The host draws values for one cell in 32.
#pragma once

#include <cstdint>

#include "generate/domain.h"
#include "model/implicit_case.h"

namespace atomcheck::generate {

// True of single threads that call a built-in op on a number in global memory, and get back the old
// value or nothing.
bool has_implicit_cases(const Domain& domain);

// A history of nearly `calls` calls. If they are right, no cell comes back to an earlier value.
ImplicitCase draw_implicit(const Domain& domain, std::uint32_t calls, std::uint64_t seed);

}  // namespace atomcheck::generate
