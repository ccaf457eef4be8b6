// Builds terms again, with some of their parts replaced.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class Rewriter {
 public:
  // What takes the place of a part, or nothing to look inside it.
  using Rule = std::function<std::optional<Term>(Term)>;

  // Parts that have none of `sources` stay as they are.
  Rewriter(Sources sources, Rule rule) : sources_(sources), rule_(std::move(rule)) {}
  explicit Rewriter(std::map<Term, Term> replacements);

  Term operator()(Term term);

 private:
  Sources sources_ = 0;
  Rule rule_;
  std::unordered_map<Term, Term> done_;
};

// Gives each value that is to be forgotten an unknown, and equal values the same one.
class Abstraction {
 public:
  explicit Abstraction(Unknowns& unknowns, Sources source = from_elsewhere)
      : unknowns_(unknowns), source_(source) {}

  Term operator()(Term value) { return (*this)(value, value->width); }
  Term operator()(Term value, unsigned width);

  const std::map<Term, Term>& replacements() const { return replacements_; }

 private:
  Unknowns& unknowns_;
  Sources source_;
  std::map<Term, Term> replacements_;
};

// `root` with each key of `replacements` replaced.
inline Term substituted(Term root, std::map<Term, Term> replacements) {
  return Rewriter(std::move(replacements))(root);
}

}  // namespace atomcheck::symbolic
