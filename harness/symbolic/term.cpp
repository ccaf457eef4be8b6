#include "symbolic/term.h"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <unordered_map>

namespace atomcheck::symbolic {

struct Terms::Index {
  std::array<Term, 65> small_constants;
  boost::unordered_flat_map<Bits, Term> constants;
  boost::unordered_flat_map<std::pair<Bits, Sources>, Term> numbered;
  boost::unordered_flat_map<std::pair<Bits, Bits>, Term> operations;
  std::unordered_map<Term, std::vector<Term>> variables;
};

Terms::Terms() : index_(std::make_unique<Index>()) {
  for (Bits value = 0; Term& small : index_->small_constants) {
    small = add({.ones = value, .value = value, .shape = value});
    ++value;
  }
}

Terms::~Terms() = default;

Term Terms::add(Node node) {
  node.terms = this;
  node.id = static_cast<std::uint32_t>(nodes_.size());
  node.width = static_cast<unsigned>(std::bit_width(node.ones | 1));
  return Term(&nodes_.emplace_back(node));
}

Term Terms::constant(Bits value) {
  if (value < index_->small_constants.size()) return index_->small_constants[value];
  const auto [entry, is_new] = index_->constants.try_emplace(value);
  if (is_new) entry->second = add({.ones = value, .value = value, .shape = value});
  return entry->second;
}

Term Terms::variable(unsigned width, Sources source) {
  const std::size_t identity = (source & from_run) != 0 ? 0 : nodes_.size();
  return add({.form = Form::variable,
              .ones = low_bits(width),
              .sources = source,
              .shape = boost::hash_value(std::tuple(identity, width, source))});
}

Term Terms::numbered_variable(unsigned number, unsigned width, Sources source) {
  const auto [entry, is_new] = index_->numbered.try_emplace({Bits{number} << 8 | width, source});
  if (is_new) entry->second = variable(width, source);
  return entry->second;
}

Term Terms::operation(const ir::Compute& compute, const std::array<Term, 3>& operands, Bits ones) {
  const auto& [a, b, c] = operands;
  const auto form = std::bit_cast<std::uint32_t>(std::array{
      static_cast<std::uint8_t>(compute.primitive), static_cast<std::uint8_t>(compute.type),
      static_cast<std::uint8_t>(compute.result_type), static_cast<std::uint8_t>(compute.rounding)});
  const auto [entry, is_new] =
      index_->operations.try_emplace({Bits{form} << 32 | a->id, Bits{b->id} << 32 | c->id});
  if (is_new) {
    entry->second =
        add({.form = Form::operation,
             .ones = ones,
             .sources = a->sources | b->sources | c->sources,
             .shape = boost::hash_value(std::tuple(form, a->shape + b->shape, c->shape)),
             .operation = compute,
             .operands = operands});
  }
  return entry->second;
}

std::span<const Term> Terms::variables_of(Term term) {
  const auto [entry, is_new] = index_->variables.try_emplace(term);
  if (!is_new) return entry->second;
  boost::unordered_flat_set<std::uint32_t> seen;
  for (std::vector<Term> pending{term}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (part->is_constant() || !seen.insert(part->id).second) continue;
    if (part->form == Form::variable) {
      entry->second.push_back(part);
    } else {
      pending.insert(pending.end(), part->operands.rbegin(), part->operands.rend());
    }
  }
  return entry->second;
}

Term marked(Term value) {
  return value->is(Primitive::move) ? value : marked(value, value->terms->constant(0));
}

Term marked(Term value, Term source) {
  if (value->form != Form::operation) return value;
  return value->terms->operation({Primitive::move}, {value, source, value->terms->constant(0)},
                                 value->ones);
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

Term operator>>(Term value, unsigned count) {
  return apply(Primitive::shift_right, Type::u64, value, value->terms->constant(count));
}

Term bits_at(Term value, unsigned position, unsigned width) {
  return value >> position & low_bits(width);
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
  if (root->form != Form::operation) return {root};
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
    const std::span own = term->terms->variables_of(term);
    variables.insert(own.begin(), own.end());
  }
  return variables;
}

bool mentions(Term term, const std::set<Term>& variables) {
  return std::ranges::any_of(term->terms->variables_of(term),
                             [&](Term variable) { return variables.contains(variable); });
}

void Valuation::set(Term variable, Bits value) {
  values_[variable] = value & low_bits(variable->width);
}

Bits Valuation::evaluate(std::span<const Term> ordered) const {
  thread_local std::vector<Bits> by_id;
  const std::uint32_t root = ordered.back()->id;
  by_id.resize(std::max<std::size_t>(by_id.size(), root + 1));
  for (const Term term : ordered) {
    if (term->form == Form::operation) {
      const auto& [a, b, c] = term->operands;
      by_id[term->id] = ir::evaluate(term->operation, by_id[a->id], by_id[b->id], by_id[c->id]);
    } else {
      const auto found = term->is_constant() ? values_.end() : values_.find(term);
      by_id[term->id] = found == values_.end() ? term->value : found->second;
    }
  }
  return by_id[root];
}

}  // namespace atomcheck::symbolic
