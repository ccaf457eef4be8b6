#include "symbolic/independence.h"

#include <algorithm>

namespace atomcheck::symbolic {
namespace {

bool overlap(const std::set<Term>& some, const std::set<Term>& others) {
  return std::ranges::any_of(some, [&](Term variable) { return others.contains(variable); });
}

bool joins(Term term, Primitive connective) {
  return term->is(connective) && term->operands[0]->width == 1 && term->operands[1]->width == 1;
}

}  // namespace

std::vector<Term> joined_by(Primitive connective, Term whole) {
  std::vector<Term> leaves;
  std::set<Term> seen;
  for (std::vector<Term> pending{whole}; !pending.empty();) {
    const Term predicate = pending.back();
    pending.pop_back();
    if (!seen.insert(predicate).second) continue;
    const auto& [a, b, c] = predicate->operands;
    const Primitive dual =
        connective == Primitive::bit_and ? Primitive::bit_or : Primitive::bit_and;
    if (joins(predicate, connective)) {
      pending.insert(pending.end(), {a, b});
    } else if (joins(predicate, Primitive::bit_xor) && b->is(1) && joins(a, dual)) {
      pending.insert(pending.end(), {!a->operands[0], !a->operands[1]});
    } else {
      leaves.push_back(predicate);
    }
  }
  return leaves;
}

IndependentParts::IndependentParts(Term whole, const IndependentParts* background) {
  for (const Term predicate : joined_by(Primitive::bit_and, whole)) {
    Part joined{predicate, variables_in({predicate})};
    for (const Part& tie : background == nullptr ? std::span<const Part>() : background->parts_) {
      if (overlap(joined.variables, tie.variables))
        joined.variables.insert(tie.variables.begin(), tie.variables.end());
    }
    std::erase_if(parts_, [&](const Part& part) {
      if (!overlap(part.variables, joined.variables)) return false;
      joined.predicate = joined.predicate & part.predicate;
      joined.variables.insert(part.variables.begin(), part.variables.end());
      return true;
    });
    parts_.push_back(std::move(joined));
  }
}

Term IndependentParts::that_bear_on(Term formula) const {
  const std::set<Term> variables = variables_in({formula});
  Term relevant = formula->terms->constant(1);
  for (const Part& part : parts_) {
    if (overlap(part.variables, variables)) relevant = relevant & part.predicate;
  }
  return relevant;
}

}  // namespace atomcheck::symbolic
