// What a compiled call does, as a few single calls on the simulator and its instructions show.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "engine/target.h"
#include "scan/function.h"

namespace atomcheck::scan {

// Of the instructions between the brackets of the call.
struct CodeFacts {
  bool has_atomic = false;
  bool names_other_space = false;  // all its atomics are for a space that the cell is not in
  bool has_block_scope = false;    // all its atomics have
  unsigned widest_atomic = 0;      // in bytes
  Collective collective = Collective::none;
  SourceLines lines;  // of every frame, by file
};

struct Behaviour {
  Space space = Space::global;
  CodeFacts code;
  unsigned block_size = 0;  // of a block collective that works with only one

  bool completes = false;  // every call with ordinary values does
  bool refuses = false;    // every one traps, fails an assertion, or only prints
  bool strays = false;     // every one reaches for memory that is not there
  std::string doubt;       // why the simulator could not run one

  // The ops that explain the calls with small positive values, and those that also explain the
  // calls with negative, fractional, wide and overflowing ones.
  std::set<Op> ordinary_ops;
  std::set<Op> general_ops;
  bool makes_exceptions = false;    // none of those explains the calls with zeros and infinities
  bool is_reversed = false;         // some op explains them with its two sides exchanged
  bool needs_first_thread = false;  // other threads' calls do nothing
  std::set<Returns> results;        // what the result was in every call
};

// `compares` says that the call takes an expected value. `block_size` is 0 if it is not known.
Behaviour behaviour_of(const engine::Target& target, const probe::Kernel& kernel, bool compares,
                       unsigned block_size);

}  // namespace atomcheck::scan
