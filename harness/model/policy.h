// The tolerance that a history is judged with.
#pragma once

#include "model/kind.h"
#include "model/semantics.h"

namespace atomcheck {

struct Policy {
  KindSet caveats;                // may explain a difference, which is then no fault
  NanRule nan = NanRule::ignore;  // the rule that min and max are held to

  bool operator==(const Policy&) const = default;
};

}  // namespace atomcheck
