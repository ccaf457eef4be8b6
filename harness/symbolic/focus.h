// Cuts a goal down to what it says about a few variables. A retry loop's rounds then become one and
// the same goal, which the solver has to settle only once.
#pragma once

#include <set>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Focus {
 public:
  // The variables of `kept` are always in focus, under their own names.
  explicit Focus(const std::vector<Term>& kept);

  // A predicate that can be true if `goal` can. It has only the variables that are kept, and
  // stand-ins for those of `subjects`.
  Term on(Term goal, const std::vector<Term>& subjects) const;

 private:
  std::set<Term> kept_;
};

}  // namespace atomcheck::symbolic
