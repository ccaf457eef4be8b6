#include "symbolic/background.h"

#include <algorithm>

namespace atomcheck::symbolic {
namespace {

bool overlap(const std::set<Term>& some, const std::set<Term>& others) {
  return std::ranges::any_of(some, [&](Term variable) { return others.contains(variable); });
}

}  // namespace

Background::Background(Term whole) {
  for (std::vector<Term> pending{whole}; !pending.empty();) {
    const Term predicate = pending.back();
    pending.pop_back();
    const auto& [a, b, c] = predicate->operands;
    if (predicate->is(Primitive::bit_and) && a->width == 1 && b->width == 1) {
      pending.insert(pending.end(), {a, b});
      continue;
    }
    Part joined{predicate, variables_in({predicate})};
    std::erase_if(parts_, [&](const Part& part) {
      if (!overlap(part.variables, joined.variables)) return false;
      joined.predicate = joined.predicate & part.predicate;
      joined.variables.insert(part.variables.begin(), part.variables.end());
      return true;
    });
    parts_.push_back(std::move(joined));
  }
}

Term Background::that_bear_on(Term formula) const {
  const std::set<Term> variables = variables_in({formula});
  Term relevant = formula->terms->constant(1);
  for (const Part& part : parts_) {
    if (overlap(part.variables, variables)) relevant = relevant & part.predicate;
  }
  return relevant;
}

}  // namespace atomcheck::symbolic
