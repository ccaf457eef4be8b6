#include "symbolic/regrouping.h"

#include <algorithm>

#include "symbolic/distance.h"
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
    } else {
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

}  // namespace atomcheck::symbolic
