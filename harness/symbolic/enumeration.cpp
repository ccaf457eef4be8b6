#include "symbolic/enumeration.h"

#include <algorithm>
#include <unordered_map>

#include "symbolic/lemmas.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_bits = 16;

struct Instruction {
  const ir::Compute* operation;
  std::array<const Bits*, 3> operands;
  Bits* result;
};

// Counts through the values of the variables, and evaluates each part in the outermost loop that it
// can be in.
class Enumeration {
 public:
  explicit Enumeration(Term predicate)
      : variables_(predicate->terms->variables_of(predicate)),
        parts_(subterms(predicate)),
        values_(parts_.size()),
        instructions_(variables_.size()) {
    std::unordered_map<Term, std::size_t> levels;
    for (std::size_t level = 0; level < variables_.size(); ++level)
      levels[variables_[level]] = level;
    for (const Term part : parts_) {
      value_of(part) = part->value;
      if (part->form != Form::operation) continue;
      const auto& [a, b, c] = part->operands;
      const std::size_t level = std::max({levels[a], levels[b], levels[c]});
      levels[part] = level;
      instructions_[level].push_back(
          {&part->operation, {&value_of(a), &value_of(b), &value_of(c)}, &value_of(part)});
    }
  }

  bool finds_model(std::size_t level, Valuation& model) {
    if (level == variables_.size()) return values_.back() != 0;
    const Term variable = variables_[level];
    for (Bits& value = value_of(variable) = 0; value <= variable->ones; ++value) {
      for (const auto& [operation, operands, result] : instructions_[level])
        *result = ir::evaluate(*operation, *operands[0], *operands[1], *operands[2]);
      if (!finds_model(level + 1, model)) continue;
      model.set(variable, value);
      return true;
    }
    return false;
  }

 private:
  Bits& value_of(Term part) {
    return values_[std::ranges::lower_bound(parts_, part) - parts_.begin()];
  }

  std::span<const Term> variables_;
  std::vector<Term> parts_;
  std::vector<Bits> values_;
  std::vector<std::vector<Instruction>>
      instructions_;  // by the innermost variable that they depend on
};

}  // namespace

bool is_enumerable(Term predicate) {
  unsigned bits = 0;
  for (const Term variable : predicate->terms->variables_of(predicate)) bits += variable->width;
  if (bits > most_bits) return false;
  Detail detail = Detail::bits;
  for (const Term part : subterms(predicate)) detail = std::max(detail, detail_needed(part));
  // An approximate instruction may give other results than its evaluation does.
  return detail != Detail::bits && detail != Detail::never;
}

std::optional<Valuation> satisfy_by_enumeration(Term predicate, Valuation usual) {
  if (!Enumeration(predicate).finds_model(0, usual)) return std::nullopt;
  return usual;
}

}  // namespace atomcheck::symbolic
