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

// Launches in which the callers keep their numbers, or all have them halved, for faults that depend
// on those. Some callers may be left out.
std::vector<Case> smaller_launches(const Case& input, const Domain& domain);

// The same case with fewer axes, a shorter gap or none, or no chosen address.
std::vector<Case> narrower_cases(const Case& input);

// Keeps only the bytes from `begin` to `end`, which must hold every cell that is called on, and
// those up to the gap.
Case with_bytes(Case input, Format format, std::uint32_t begin, std::uint32_t end);

struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

ByteRange called_bytes(const Case& input, Format format);

}  // namespace atomcheck::generate
