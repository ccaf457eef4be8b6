// Edits that move a case's threads and cells closer together.
#pragma once

#include <vector>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// Drops the blocks, warps, lanes and rounds in which nobody calls.
Case without_idle_threads(Case input, const Domain& domain);

// The callers placed in other ways: side by side in one block, one to a block, one to a warp.
std::vector<Case> other_placements(const Case& input, const Domain& domain);

// Keeps only the bytes from `begin` to `end`, which must hold every cell that is called on.
Case with_bytes(Case input, Format format, std::uint32_t begin, std::uint32_t end);

struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

ByteRange called_bytes(const Case& input, Format format);

}  // namespace atomcheck::generate
