// Cuts a goal down to what it says about a few variables. A retry loop's rounds then become one and
// the same goal, which the solver has to settle only once.
#pragma once

#include <map>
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
  Term on(Term goal, const std::vector<Term>& subjects);

 private:
  Term stand_in(unsigned width, std::size_t place);

  std::set<Term> kept_;
  std::map<std::pair<unsigned, std::size_t>, Term> stand_ins_;
};

}  // namespace atomcheck::symbolic
