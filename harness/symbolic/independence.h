// A conjunction, split into parts that share no variable. It holds if each part can, and a query
// needs only the parts that it shares a variable with.
#pragma once

#include <set>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

// The predicates that a tree of this connective, `bit_and` or `bit_or`, joins.
std::vector<Term> joined_by(Primitive connective, Term whole);

class IndependentParts {
 public:
  struct Part {
    Term predicate;
    std::set<Term> variables;
  };

  // Parts that share a variable with one part of `background` count as one.
  explicit IndependentParts(Term whole, const IndependentParts* background = nullptr);

  const std::vector<Part>& all() const { return parts_; }
  Term that_bear_on(Term formula) const;

 private:
  std::vector<Part> parts_;
};

}  // namespace atomcheck::symbolic
