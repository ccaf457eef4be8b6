// What an instruction does to the flow of control, for both the lowering and the deadline.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/syntax.h"
#include "ptx/term.h"

namespace atomcheck::ptx {

// The statements that a `bra` or a `brx.idx` may go to. The count of statements stands for the end
// of the function. Throws NotUnderstood.
std::vector<std::uint32_t> branch_targets(const Function& function, std::uint32_t statement);

struct Call {
  std::vector<Term> results;
  std::string_view callee;
  std::vector<Term> arguments;
  std::size_t operands = 0;  // how many of the instruction's operands these are
};

// Throws NotUnderstood.
Call parse_call(const Statement& statement);

// The function that reports a failed assert, and the wrapper that -G puts around it.
inline bool is_assert_failure(std::string_view callee) {
  return callee == "__assertfail" || callee == "__assert_fail";
}

}  // namespace atomcheck::ptx
