// The symbolic meaning of the primitives: terms as Z3 formulas. Floats stay bit vectors, because
// SMT has one NaN and a compare-and-swap sees payloads.
#pragma once

#include <z3++.h>

#include <map>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Encoder {
 public:
  explicit Encoder(z3::context& context) : context_(context) {}

  // A bit vector as wide as the term. An operation that needs more than Detail::bits is a free
  // constant in it.
  z3::expr bits(Term term);

  // What ties such a constant to its operands.
  z3::expr definition(Term term);

 private:
  z3::expr encode(Term term) const;

  z3::context& context_;
  std::map<Term, z3::expr> encoded_;
};

}  // namespace atomcheck::symbolic
