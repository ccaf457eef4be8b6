// Z3 counts almost no steps for building a circuit, so its limit does not bound their memory.
#pragma once

#include <z3++.h>

#include <cstdint>

namespace atomcheck::symbolic {

// The size of the multipliers and dividers in a goal over bit vectors, in units of one to two
// kilobytes. They grow with the square of their width, and so outweigh everything else.
std::uint64_t circuit_size(const z3::goal& goal);

}  // namespace atomcheck::symbolic
