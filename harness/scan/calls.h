// Writes a call to a function that has the shape of an update: a pointer, a reference, or a base
// and an index, and an operand.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/format.h"
#include "scan/instances.h"
#include "scan/naming.h"

namespace atomcheck::scan {

// Why something is not checked, and the option of `check` that would describe it.
struct Obstacle {
  std::string reason;
  std::string option;

  bool operator==(const Obstacle&) const = default;
};

// What a function's declaration says of its result.
enum class ResultType : std::uint8_t { unrelated, flag, convertible, cells };

struct Candidate {
  std::string name;
  std::string call;  // with a manifest's placeholders
  std::string type;
  Format format = Format::u32;
  bool compares = false;  // the call has an {expected}
  ResultType result = ResultType::cells;
  NameMeaning meaning;
  Guess guess = Guess::none;
  unsigned block_size = 0;
};

// More than one if a flag or an enum among its parameters has several values to try.
std::variant<std::vector<Candidate>, Obstacle> candidates_for(const Instance& instance);

}  // namespace atomcheck::scan
