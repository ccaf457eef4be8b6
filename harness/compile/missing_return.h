// Finds functions that can end without returning. nvcc only warns, and then makes up a result,
// which may well be the right one in the probe and a wrong one in the user's kernel.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compile/diagnostics.h"
#include "ir/program.h"

namespace atomcheck::compile {

struct MissingReturn {
  std::string function;
  std::string file;
  std::uint32_t first_line = 0;  // of its body
  std::uint32_t last_line = 0;
  bool looks_unreachable = false;  // the body ends in a trap, an assertion or a switch

  // Whether the programs, compiled from this call, use the function.
  bool is_used(std::span<const ir::Program> programs, std::string_view call) const;
  std::string describe() const;
};

std::vector<MissingReturn> missing_returns(std::span<const Diagnostic> diagnostics,
                                           std::string_view preprocessed);

}  // namespace atomcheck::compile
