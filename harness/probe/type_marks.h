// Reads what types.cuh made the compiler say about a subject's types.
#pragma once

#include <string_view>

#include "manifest/cell_types.h"

namespace atomcheck::probe {

// The numbers under which the types of the subject at that position are asked about.
constexpr std::size_t cell_mark(std::size_t position) {
  return 2 * position;
}
constexpr std::size_t operand_mark(std::size_t position) {
  return 2 * position + 1;
}

manifest::FoundTypes read_types(std::string_view ptx, std::size_t position);

}  // namespace atomcheck::probe
