// The instruction forms on which the simulator is held to the hardware.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ptx/format.h"

namespace atomcheck::agreement {

inline constexpr std::string_view operand_letters = "abce";

// One instruction with all its modifiers, and what it takes to feed it and see its effect.
struct Form {
  unsigned target = 0;  // the oldest that has it
  std::string name;     // the instruction under test
  std::string ptx;      // reads registers such as %a32, and writes %d32 and perhaps %f32
  std::array<std::optional<ptx::Format>, operand_letters.size()> operands;

  struct Result {
    std::string holder;
    ptx::Format format;
  };
  std::vector<Result> results;

  std::string_view mnemonic() const {
    return std::string_view(name).substr(0, name.find_first_of(". "));
  }
};

// Forms in short. `(x/y)` stands for each of x and y, `.T` for each of `types`, and `.B` for the
// untyped type of that size. Operands are $a, $b, $c and $e, and results $d and $f; they are of
// type T unless written like `$b:u32`.
struct Family {
  unsigned target = 0;
  std::string types;
  std::string instruction;
  std::string before;
  std::string after;
};

std::vector<Family> all_families();

std::vector<Form> all_forms();

// The width of the register that holds a value.
constexpr unsigned register_width(ptx::Format format) {
  return format.width() == 8 ? 16 : format.width();
}

}  // namespace atomcheck::agreement
