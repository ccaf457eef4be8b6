// Runs a kernel that stands for a pure function of two values of up to 16 bytes. Its parameters are
// the low and the high half of each, and then the address at which it stores those of its result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "ir/program.h"

namespace atomcheck::ir {

// No variable and no window is near it.
inline constexpr std::uint64_t result_address = global_variables_base - window_size;

using Halves = std::array<std::uint64_t, 2>;

// Why a function has no result.
struct Impurity {
  std::string problem;  // "touches memory"
  Label at = 0;
};

// Whether only the program's own initialiser can have put what the load reads there.
bool reads_constant(const Program& program, Label load);

// The first instruction that no pure function has, whether it can be reached or not.
std::optional<Impurity> find_impurity(const Program& program);

std::variant<Halves, Impurity> call_function(const Program& program, Halves first, Halves second);

}  // namespace atomcheck::ir
