#include "symbolic/rewriting.h"

#include <algorithm>

namespace atomcheck::symbolic {

Rewriter::Rewriter(std::map<Term, Term> replacements)
    : rule_([](Term) { return std::nullopt; }), done_(replacements.begin(), replacements.end()) {
  for (const auto& [part, replacement] : replacements) sources_ |= part->sources;
}

// Without recursion, since a calculation may be thousands of steps deep.
Term Rewriter::operator()(Term term) {
  const auto is_pending = [&](Term part) {
    return (part->sources & sources_) != 0 && !done_.contains(part);
  };
  const auto result_of = [&](Term part) {
    return (part->sources & sources_) == 0 ? part : done_.at(part);
  };
  if (!is_pending(term)) return result_of(term);
  for (std::vector<std::pair<Term, bool>> stack{{term, false}}; !stack.empty();) {
    const auto [part, has_operands] = stack.back();
    stack.pop_back();
    if (has_operands) {
      std::array<Term, 3> operands;
      std::ranges::transform(part->operands, operands.begin(), result_of);
      const auto& [a, b, c] = operands;
      done_[part] = operands == part->operands  ? part
                    : part->is(Primitive::move) ? marked(a, b)
                                                : apply(part->operation, a, b, c);
    } else if (!is_pending(part)) {
      continue;
    } else if (const auto replacement = rule_(part); replacement || part->form != Form::operation) {
      done_[part] = replacement.value_or(part);
    } else {
      stack.emplace_back(part, true);
      for (const Term operand : part->operands) stack.emplace_back(operand, false);
    }
  }
  return done_.at(term);
}

Term Abstraction::operator()(Term value, unsigned width) {
  const auto [entry, is_new] = replacements_.try_emplace(value);
  if (is_new) entry->second = unknowns_.next(width, source_);
  return entry->second;
}

}  // namespace atomcheck::symbolic
