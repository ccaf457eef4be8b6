// A state at a loop's head, less whatever a round may overwrite.
#pragma once

#include <vector>

#include "symbolic/path.h"

namespace atomcheck::symbolic {

class Generalisation {
 public:
  explicit Generalisation(Path entry);

  const Path& state() const { return state_; }

  // Widens the state to include each of `paths`. False if it did already.
  bool include(const Paths& paths);

 private:
  bool include(const Thread& thread);

  Path state_;
  std::vector<std::vector<bool>> varies_;  // by caller and register
};

}  // namespace atomcheck::symbolic
