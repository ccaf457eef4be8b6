// Plans how a thread that is out of time gets out of every loop of a function. Each branch in a
// loop is steered along a shortest path to the function's end, so the graph of the code stays as it
// is, and with it every reconvergence point. Only a loop with no way out gets a new exit.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ptx/syntax.h"

namespace atomcheck::ptx {

// What a late thread does at a statement of a loop.
struct Escape {
  std::uint32_t statement = 0;
  bool closes_loop = false;            // it may branch backward; every cycle has such a statement
  bool exits = false;                  // the thread ends here
  std::optional<bool> runs;            // whether a guarded jump is taken
  std::optional<std::uint32_t> index;  // for brx.idx
};

// In the order of the statements. Throws SyntaxError for a branch whose target is unknown.
std::vector<Escape> plan_escapes(const Function& function);

}  // namespace atomcheck::ptx
