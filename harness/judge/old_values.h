// Works out what calls that return the new value must have found in the cell.
#pragma once

#include <optional>
#include <vector>

#include "judge/precedence.h"
#include "judge/rules.h"

namespace atomcheck::judge {

struct OldValues {
  std::vector<Operation> calls;         // each now returning an old value that gives its new one
  bool certain = true;                  // if these cannot be ordered, no other choice can
  std::uint32_t unexplained = no_call;  // a call whose new value has no old one
};

// By the strict results alone. Empty for ops that give no way to tell.
std::optional<OldValues> infer_old_values(const Rules& rules, const Precedence& precedence);

}  // namespace atomcheck::judge
