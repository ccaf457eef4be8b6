// What every query assumes, split into parts that share no variable. A query needs only the parts
// that it shares a variable with.
#pragma once

#include <set>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Background {
 public:
  explicit Background(Term whole);

  Term that_bear_on(Term formula) const;

 private:
  struct Part {
    Term predicate;
    std::set<Term> variables;
  };

  std::vector<Part> parts_;
};

}  // namespace atomcheck::symbolic
