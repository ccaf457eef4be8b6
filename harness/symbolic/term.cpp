#include "symbolic/term.h"

#include <algorithm>
#include <bit>

namespace atomcheck::symbolic {

std::strong_ordering Term::operator<=>(const Term& other) const {
  return node_->id <=> other->id;
}

Term Terms::add(Node node) {
  node.terms = this;
  node.id = static_cast<std::uint32_t>(nodes_.size());
  return Term(&nodes_.emplace_back(node));
}

Term Terms::constant(Bits value) {
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) {
    entry->second =
        add({.width = static_cast<unsigned>(std::bit_width(value | 1)), .value = value});
  }
  return entry->second;
}

Term Terms::variable(unsigned width, Sources source) {
  return add({.form = Form::variable, .width = width, .sources = source});
}

Term Terms::operation(const ir::Compute& compute, const std::array<Term, 3>& operands,
                      unsigned width) {
  const auto [entry, is_new] = operations_.try_emplace(
      Key{compute.primitive, compute.type, compute.result_type, compute.rounding, operands});
  if (is_new) {
    entry->second =
        add({.form = Form::operation,
             .width = width,
             .sources = operands[0]->sources | operands[1]->sources | operands[2]->sources,
             .operation = compute,
             .operands = operands});
  }
  return entry->second;
}

Term apply(Primitive primitive, Type type, Term a, Term b) {
  return apply({primitive, type}, a, b, a->terms->constant(0));
}

Term convert(Type from, Type to, Term value) {
  return apply({Primitive::convert, from, to}, value, value, value);
}

Term operator&(Term a, Term b) {
  return apply(Primitive::bit_and, Type::u64, a, b);
}

Term operator|(Term a, Term b) {
  return apply(Primitive::bit_or, Type::u64, a, b);
}

Term operator^(Term a, Term b) {
  return apply(Primitive::bit_xor, Type::u64, a, b);
}

Term operator+(Term a, Term b) {
  return apply(Primitive::add, Type::u64, a, b);
}

Term operator-(Term a, Term b) {
  return apply(Primitive::sub, Type::u64, a, b);
}

Term operator&(Term a, Bits b) {
  return a & a->terms->constant(b);
}

Term operator^(Term a, Bits b) {
  return a ^ a->terms->constant(b);
}

Term operator+(Term a, Bits b) {
  return a + a->terms->constant(b);
}

Term operator<<(Term value, unsigned count) {
  return apply(Primitive::shift_left, Type::u64, value, value->terms->constant(count));
}

Term bits_at(Term value, unsigned position, unsigned width) {
  const Term count = value->terms->constant(position);
  return apply(Primitive::shift_right, Type::u64, value, count) & low_bits(width);
}

Term select(Term condition, Term then, Term otherwise) {
  return apply({Primitive::select, Type::u64}, then, otherwise, condition);
}

Term operator!(Term predicate) {
  return predicate ^ 1;
}

Term implies(Term premise, Term conclusion) {
  return (!premise) | conclusion;
}

Term equal(Term a, Term b) {
  return apply(Primitive::equal, Type::u64, a, b);
}

Term equal(Term a, Bits b) {
  return equal(a, a->terms->constant(b));
}

Term at_most(Term a, Term b) {
  return apply(Primitive::less_equal, Type::u64, a, b);
}

Term at_most(Term a, Bits b) {
  return at_most(a, a->terms->constant(b));
}

Term all_of(Terms& terms, std::span<const Term> predicates) {
  Term all = terms.constant(1);
  for (const Term predicate : predicates) all = all & predicate;
  return all;
}

std::vector<Term> subterms(Term root) {
  std::vector<bool> seen(root->id + 1);
  std::vector<Term> found{root};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const Term term = found[next];
    if (term->form != Form::operation) continue;
    for (const Term operand : term->operands) {
      if (seen[operand->id]) continue;
      seen[operand->id] = true;
      found.push_back(operand);
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::set<Term> variables_in(const std::vector<Term>& terms) {
  std::set<Term> variables;
  for (const Term term : terms) {
    for (const Term part : subterms(term)) {
      if (part->form == Form::variable) variables.insert(part);
    }
  }
  return variables;
}

Term substituted(Term root, std::map<Term, Term> replacements) {
  for (const Term part : subterms(root)) {
    if (replacements.contains(part)) continue;
    const auto& [a, b, c] = part->operands;
    replacements[part] =
        part->form != Form::operation
            ? part
            : apply(part->operation, replacements.at(a), replacements.at(b), replacements.at(c));
  }
  return replacements.at(root);
}

void Valuation::set(Term variable, Bits value) {
  values_.resize(std::max<std::size_t>(values_.size(), variable->id + 1));
  values_[variable->id] = value & low_bits(variable->width);
}

Bits Valuation::evaluate(std::span<const Term> ordered) {
  const std::uint32_t root = ordered.back()->id;
  values_.resize(std::max<std::size_t>(values_.size(), root + 1));
  for (const Term term : ordered) {
    if (term->is_constant()) values_[term->id] = term->value;
    if (term->form != Form::operation) continue;
    const auto& [a, b, c] = term->operands;
    values_[term->id] =
        ir::evaluate(term->operation, values_[a->id], values_[b->id], values_[c->id]);
  }
  return values_[root];
}

}  // namespace atomcheck::symbolic
