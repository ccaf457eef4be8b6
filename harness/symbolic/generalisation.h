// A state at a loop's head, less whatever a round may overwrite. Registers that are equal on entry
// and after every round stay equal.
#pragma once

#include <set>

#include "symbolic/path.h"

namespace atomcheck::symbolic {

class Generalisation {
 public:
  explicit Generalisation(Path entry);

  const Path& state() const { return state_; }

  // Widens the state to include each of `paths`. False if it did already.
  bool include(const Paths& paths);

 private:
  bool include(const Path& path);

  Path state_;
  std::set<Term> unknowns_;
};

}  // namespace atomcheck::symbolic
