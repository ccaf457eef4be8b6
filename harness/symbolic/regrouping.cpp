#include "symbolic/regrouping.h"

#include <algorithm>
#include <ranges>

#include "symbolic/distance.h"
#include "symbolic/floats.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
namespace {

constexpr std::size_t most_leaves = 2048;

bool is_extremum(Primitive primitive) {
  return primitive == Primitive::min || primitive == Primitive::max;
}

// Whether the low bits of the result depend on the operands' low bits alone.
bool ignores_high_bits(Primitive primitive, Type type) {
  return !ir::is_float(type) && !is_extremum(primitive);
}

// The term less what only widens or cuts it, and leaves the cell's bits alone.
Term bare(Term term, Type type) {
  const unsigned width = ir::width_of(type);
  while (term->form == Form::operation && !ir::is_float(term->operation.type)) {
    const bool masks = term->is(Primitive::bit_and) && term->operands[1]->is_constant() &&
                       (~term->operands[1]->value & low_bits(width)) == 0;
    const bool extends = term->is(Primitive::convert) &&
                         !ir::is_float(term->operation.result_type) && term->width >= width &&
                         ir::width_of(term->operation.type) >= width;
    if (!masks && !extends && !term->is(Primitive::move)) break;
    term = term->operands[0];
  }
  return term;
}

// Less any -0 in a sum.
std::vector<Term> leaves_of(std::vector<Term> pending, Primitive primitive, Type type) {
  std::vector<Term> leaves;
  while (!pending.empty() && leaves.size() < most_leaves) {
    const Term term = bare(pending.back(), type);
    pending.pop_back();
    const ir::Compute& operation = term->operation;
    const bool is_alike =
        ignores_high_bits(primitive, type)
            ? !ir::is_float(operation.type) && ir::width_of(operation.type) >= ir::width_of(type)
            : operation.type == type && operation.rounding == ir::Rounding::nearest_even;
    if (term->is(primitive) && is_alike) {
      pending.insert(pending.end(), {term->operands[0], term->operands[1]});
    } else if (primitive != Primitive::add || !ir::is_float(type) ||
               !term->is(ir::sign_bit_of(type))) {
      leaves.push_back(term);
    }
  }
  if (!pending.empty()) return {};
  std::ranges::sort(leaves);
  if (is_extremum(primitive) || primitive == Primitive::bit_and || primitive == Primitive::bit_or) {
    leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
  }
  return leaves;
}

// Whether the cell's bits of `term` are `parts`, combined.
bool is_combination(const Claim& claim, Term term, std::span<const Term> parts) {
  const Type type = cell_type(claim);
  const std::optional<Primitive> primitive = combiner_of(claim);
  if (!primitive) return false;
  if (*primitive == Primitive::add && !ir::is_float(type)) {
    Term sum = claim.terms().constant(0);
    for (const Term part : parts) sum = sum + part;
    return distance(sum, term, ir::width_of(type))->is(0);
  }
  const std::vector<Term> leaves = leaves_of({term}, *primitive, type);
  return !leaves.empty() && leaves == leaves_of({parts.begin(), parts.end()}, *primitive, type);
}

// The subterms that are made of all those lanes' operands, and of nothing else.
std::vector<Term> parts_made_of(Term root, std::span<const Term> operands) {
  Sources sources = 0;
  for (const Term operand : operands) sources |= operand->sources;
  std::vector<Term> parts = subterms(root);
  std::erase_if(parts, [&](Term part) { return part->sources != sources; });
  return parts;
}

}  // namespace

std::optional<Primitive> combiner_of(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  if (!has_lane_arithmetic(semantics) || semantics.format == Format::boolean || claim.step)
    return std::nullopt;
  switch (semantics.op) {
    case Op::add:
    case Op::sub: return Primitive::add;
    case Op::mul: return Primitive::mul;
    case Op::min: return Primitive::min;
    case Op::max: return Primitive::max;
    case Op::bit_and: return Primitive::bit_and;
    case Op::bit_or: return Primitive::bit_or;
    case Op::bit_xor: return Primitive::bit_xor;
    default: return std::nullopt;
  }
}

bool is_exact_to_regroup(const Claim& claim, NanRule nan) {
  return !is_float(claim.semantics.format) ||
         (is_min_or_max(claim.semantics.op) && nan == NanRule::ignore);
}

bool comes_of(const Claim& claim, Term term, Term old, std::span<const Term> operands) {
  std::vector<Term> parts(operands.begin(), operands.end());
  const bool subtracts = claim.semantics.op == Op::sub;
  if (subtracts && is_float(claim.semantics.format)) return false;
  parts.push_back(subtracts ? term : old);
  return is_combination(claim, subtracts ? old : term, parts);
}

std::optional<Term> total_in(const Claim& claim, Term root, std::span<const Term> operands,
                             const std::function<Term(Term)>& restated) {
  const Type type = cell_type(claim);
  // To subtract floats, code may add up their opposites.
  std::vector<Term> opposites;
  for (const Term operand : operands) {
    if (claim.semantics.op == Op::sub && ir::is_float(type))
      opposites.push_back(negated(type, operand));
  }
  const std::vector<Term> parts = parts_made_of(root, operands);
  // Neutral operands may be added last.
  for (const Term part : parts | std::views::reverse) {
    if (is_combination(claim, restated(part), operands)) return part & ir::mask_of(type);
    if (!opposites.empty() && is_combination(claim, restated(part), opposites))
      return negated(type, part & ir::mask_of(type));
  }
  return std::nullopt;
}

Term is_admissible_total(const Claim& claim, Term total) {
  const bool is_an_operand = is_min_or_max(claim.semantics.op) && !claim.semantics.reference;
  return is_an_operand && claim.semantics.finite_values ? holds_finite(cell_type(claim), total)
                                                        : claim.terms().constant(1);
}

std::set<Term> alternatives_in(Term selection) {
  std::set<Term> alternatives;
  for (std::vector<Term> pending{selection}; !pending.empty();) {
    const Term part = pending.back();
    pending.pop_back();
    if (part->is(Primitive::select) && part->sources == selection->sources) {
      pending.insert(pending.end(), {part->operands[0], part->operands[1]});
    } else {
      alternatives.insert(part);
    }
  }
  return alternatives;
}

std::optional<Term> selection_in(Term root, std::span<const Term> operands) {
  const std::vector<Term> parts = parts_made_of(root, operands);
  for (const Term part : parts | std::views::reverse) {
    const auto is_of_fewer = [&](Term it) {
      return it->sources != 0 && it->sources != part->sources;
    };
    if (part->width == operands.front()->width &&
        std::ranges::all_of(alternatives_in(part), is_of_fewer))
      return part;
  }
  return std::nullopt;
}

std::optional<Choice> choice_in(Term root, std::span<const Term> operands) {
  for (const Term part : parts_made_of(root, operands)) {
    const ir::Compute& operation = part->operation;
    if (!is_extremum(operation.primitive) || ir::is_float(operation.type)) continue;
    Choice choice{part, leaves_of({part}, operation.primitive, operation.type)};
    std::ranges::sort(choice.keys, {}, [](Term key) { return key->sources; });
    const auto is_of = [](Term key, Term operand) { return key->sources == operand->sources; };
    for (Term& key : choice.keys) key = key & ir::mask_of(operation.type);
    if (std::ranges::equal(choice.keys, operands, is_of)) return choice;
  }
  return std::nullopt;
}

}  // namespace atomcheck::symbolic
