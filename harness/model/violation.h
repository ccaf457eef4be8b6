// One way in which a history differs from what its subject claims.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/format.h"
#include "model/kind.h"

namespace atomcheck {

struct Violation {
  Kind kind = Kind::wrong_value;
  std::string message;               // one sentence, with the values in it
  std::int64_t offset = 0;           // of the cell concerned, from the allocation's start
  std::optional<CellBits> expected;  // of a lane, or of a cell that has no lane arithmetic
  std::optional<CellBits> observed;
  std::vector<std::uint32_t> calls;  // the few that show it, as indices into Case::calls

  bool operator==(const Violation&) const = default;
};

}  // namespace atomcheck
