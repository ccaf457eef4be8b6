// Builds operations in a normal form. That decides most of a retry loop's branches without the
// solver, and keeps a value the same term however often it is moved and truncated.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "symbolic/slices.h"

namespace atomcheck::symbolic {
namespace {

using Operands = std::array<Term, 3>;

bool is_bit_logic(Primitive primitive) {
  return primitive == Primitive::bit_and || primitive == Primitive::bit_or ||
         primitive == Primitive::bit_xor;
}

// How many bits of each operand the operation reads.
std::array<unsigned, 3> widths_read(const ir::Compute& compute) {
  const unsigned width = ir::width_of(compute.type);
  switch (compute.primitive) {
    case Primitive::select: return {width, width, 1};
    case Primitive::shift_left:
    case Primitive::shift_right: return {width, 32, 0};
    case Primitive::permute: return {std::min(width, 32U), 32, 16};
    case Primitive::fma: return {width, width, width};
    case Primitive::move:
    case Primitive::count_ones:
    case Primitive::count_leading_zeros:
    case Primitive::reverse_bits:
    case Primitive::sqrt:
    case Primitive::convert:
    case Primitive::round_to_integer:
    case Primitive::flush_subnormal: return {width, 0, 0};
    default: return {width, ir::is_transcendental(compute.primitive) ? 0 : width, 0};
  }
}

// Whether the result would be the same at any wider unsigned type.
bool ignores_type(const ir::Compute& compute) {
  const Primitive primitive = compute.primitive;
  if (is_bit_logic(primitive) || primitive == Primitive::select) return true;
  if (primitive == Primitive::equal) return !ir::is_float(compute.type);
  return primitive == Primitive::shift_right && !ir::is_signed(compute.type);
}

ir::Compute normal_form(const ir::Compute& compute) {
  ir::Compute normal{compute.primitive, ignores_type(compute) ? Type::u64 : compute.type};
  if (compute.primitive == Primitive::add && compute.type == Type::s64) normal.type = Type::u64;
  normal.rounding = compute.rounding;
  if (compute.primitive == Primitive::convert) normal.result_type = compute.result_type;
  return normal;
}

// The bits that can be 1 in the result.
Bits possible_ones(const ir::Compute& compute, const Operands& operands) {
  const auto& [a, b, c] = operands;
  const Bits full = ir::mask_of(compute.type);
  const Bits as_wide_as_either = low_bits(std::max(a->width, b->width));
  const bool is_by_constant = b->is_constant() && b->value < 64;
  switch (compute.primitive) {
    case Primitive::bit_and: return a->ones & b->ones;
    case Primitive::min:
      if (!ir::is_float(compute.type) && !ir::is_signed(compute.type))
        return (a->ones | b->ones) & low_bits(std::min(a->width, b->width));
      [[fallthrough]];
    case Primitive::bit_or:
    case Primitive::bit_xor:
    case Primitive::select:
    case Primitive::max: return ir::is_float(compute.type) ? full : a->ones | b->ones;
    case Primitive::add:
      return ir::is_float(compute.type) ? full : full & (as_wide_as_either << 1 | 1);
    case Primitive::shift_left: return is_by_constant ? a->ones << b->value & full : full;
    case Primitive::shift_right:
      if (ir::is_signed(compute.type)) return full;
      return is_by_constant ? a->ones >> b->value : low_bits(a->width);
    case Primitive::permute: return low_bits(32);
    case Primitive::equal:
    case Primitive::less:
    case Primitive::less_equal:
    case Primitive::unordered: return 1;
    case Primitive::convert: return ir::mask_of(compute.result_type);
    default: return full;
  }
}

bool are_complements(Term a, Term b) {
  const auto negates = [](Term negation, Term predicate) {
    return constant_operand(negation, Primitive::bit_xor) == Bits{1} &&
           negation->operands[0] == predicate;
  };
  return a->width == 1 && (negates(a, b) || negates(b, a));
}

// In the rules below, `b` is the constant if there is one.

std::optional<Term> simplify_and(Term a, Term b) {
  if (a == b) return a;
  if (b->is(0) || are_complements(a, b)) return a->terms->constant(0);
  return b->is_constant() ? simplify_masking(a, b->value) : std::nullopt;
}

std::optional<Term> simplify_or(Term a, Term b) {
  if (a == b || b->is(0)) return a;
  if (are_complements(a, b) || (a->width == 1 && b->is(1))) return a->terms->constant(1);
  return (a->ones & b->ones) == 0 ? std::optional(joined(a, b)) : std::nullopt;
}

std::optional<Term> simplify_xor(Term a, Term b) {
  if (a == b) return a->terms->constant(0);
  if (b->is(0)) return a;
  const auto flipped = constant_operand(a, Primitive::bit_xor);
  if (flipped && b->is_constant()) return a->operands[0] ^ (*flipped ^ b->value);
  return b->is_constant() ? simplify_flipping(a, b->value) : std::nullopt;
}

std::optional<Term> simplify_sum(Type type, Term a, Term b) {
  if (b->is(0)) return a;
  const auto added = constant_operand(a, Primitive::add);
  if (!added || !b->is_constant() || ir::width_of(a->operation.type) != ir::width_of(type))
    return std::nullopt;
  return apply(Primitive::add, type, a->operands[0], b + *added);
}

std::optional<Term> simplify_equal(Term a, Term b) {
  if (a == b) return a->terms->constant(1);
  if (b->is_constant() && (b->value & ~a->ones) != 0) return a->terms->constant(0);
  if (is_joined(a) && is_joined(b) && a->operands[0]->ones == b->operands[0]->ones &&
      a->operands[1]->ones == b->operands[1]->ones) {
    const auto lowest = static_cast<unsigned>(std::countr_zero(a->operands[1]->ones));
    return equal(a->operands[0], b->operands[0]) &
           equal(a->operands[1] >> lowest, b->operands[1] >> lowest);
  }
  if (a->width == 1 && b->is(1)) return a;
  if (a->width == 1 && b->is(0)) return !a;
  return std::nullopt;
}

// Code ranks floats by adding a constant that wraps the NaNs round, and picks another rank for a
// NaN operand. A solver is slow to see through two adders, and need not. Two plain ranks are left
// as they are, since a choice between them is then seen to be a min or a max.
std::optional<Term> simplify_unsigned_order(const ir::Compute& compute, Term a, Term b) {
  const auto offset_of = [&](Term sum) {
    const bool fits = ir::width_of(sum->operation.type) == ir::width_of(compute.type);
    return fits ? constant_operand(sum, Primitive::add) : std::nullopt;
  };
  const auto compare = [&](Term left, Term right) {
    const std::optional<Bits> offset = offset_of(left);
    if (!offset || offset != offset_of(right)) return apply(compute, left, right, left);
    const Term x = left->operands[0];
    const Term y = right->operands[0];
    const Bits most_unwrapped = ~*offset & ir::mask_of(compute.type);
    return apply(compute, x, y, x) ^ at_most(x, most_unwrapped) ^ at_most(y, most_unwrapped);
  };
  const auto has_ranks = [&](Term choice, Term other) {
    const auto& [then, otherwise, condition] = choice->operands;
    return choice->is(Primitive::select) && offset_of(other) &&
           ((then->is_constant() && offset_of(otherwise)) ||
            (otherwise->is_constant() && offset_of(then)));
  };
  if (has_ranks(a, b))
    return select(a->operands[2], compare(a->operands[0], b), compare(a->operands[1], b));
  if (has_ranks(b, a))
    return select(b->operands[2], compare(a, b->operands[0]), compare(a, b->operands[1]));
  return std::nullopt;
}

std::optional<Term> simplify_select(Term then, Term otherwise, Term condition) {
  if (then == otherwise || condition->is(1)) return then;
  if (condition->is(0)) return otherwise;
  if (then->is(1) && otherwise->is(0)) return condition;
  if (then->is(0) && otherwise->is(1)) return !condition;
  if (constant_operand(condition, Primitive::bit_xor) == Bits{1}) {
    return select(condition->operands[0], otherwise, then);
  }
  // A compiler leaves a bf16 in the high half of its f32.
  if ((then->ones | otherwise->ones) == 0xffff'0000)
    return select(condition, then >> 16, otherwise >> 16) << 16;
  // A choice between the two integers that were compared is their minimum or maximum.
  const bool orders = condition->is(Primitive::less) || condition->is(Primitive::less_equal);
  if (!orders || ir::is_float(condition->operation.type)) return std::nullopt;
  const auto& [left, right, unused] = condition->operands;
  if (left == then && right == otherwise)
    return apply(Primitive::min, condition->operation.type, left, right);
  if (left == otherwise && right == then)
    return apply(Primitive::max, condition->operation.type, left, right);
  return std::nullopt;
}

std::optional<Term> simplify_integer_conversion(const ir::Compute& compute, Term value) {
  const unsigned from = ir::width_of(compute.type);
  const unsigned to = ir::width_of(compute.result_type);
  const bool copies_sign = ir::is_signed(compute.type) && to > from && value->width == from;
  if (copies_sign) return std::nullopt;
  return value & low_bits(to);
}

std::optional<Term> simplify(const ir::Compute& compute, const Operands& operands) {
  const auto& [a, b, c] = operands;
  if (ir::is_float(compute.type) || ir::is_float(compute.result_type)) return std::nullopt;
  switch (compute.primitive) {
    case Primitive::select: return simplify_select(a, b, c);
    case Primitive::bit_and: return simplify_and(a, b);
    case Primitive::bit_or: return simplify_or(a, b);
    case Primitive::bit_xor: return simplify_xor(a, b);
    case Primitive::equal: return simplify_equal(a, b);
    case Primitive::less:
    case Primitive::less_equal:
      return ir::is_signed(compute.type) ? std::nullopt : simplify_unsigned_order(compute, a, b);
    case Primitive::convert: return simplify_integer_conversion(compute, a);
    case Primitive::mul:
      if (b->is(0)) return b;
      if (!b->is_constant() || !std::has_single_bit(b->value)) return std::nullopt;
      return apply(Primitive::shift_left, compute.type, a,
                   a->terms->constant(std::countr_zero(b->value)));
    case Primitive::fma:
      return apply(Primitive::add, compute.type, apply(Primitive::mul, compute.type, a, b), c);
    case Primitive::shift_right:
      if (b->is(0)) return a;
      if (compute.type != Type::u64 || !b->is_constant()) return std::nullopt;
      return simplify_shift_right(a, b->value);
    case Primitive::shift_left:
      return b->is_constant() ? simplify_shift_left(compute.type, a, b->value) : std::nullopt;
    case Primitive::permute:
      return c->is_constant() ? simplify_permute(a, b, c->value) : std::nullopt;
    case Primitive::sub:
      if (a == b) return a->terms->constant(0);
      return b->is(0) ? std::optional(a) : std::nullopt;
    case Primitive::add: return simplify_sum(compute.type, a, b);
    default: return std::nullopt;
  }
}

bool commutes_exactly(const ir::Compute& compute) {
  const Primitive primitive = compute.primitive;
  return !ir::is_float(compute.type) &&
         (is_bit_logic(primitive) || primitive == Primitive::equal || primitive == Primitive::add ||
          primitive == Primitive::mul || primitive == Primitive::min ||
          primitive == Primitive::max);
}

}  // namespace

Term apply(const ir::Compute& compute, Term a, Term b, Term c) {
  Terms& terms = *a->terms;
  const auto cut = [&](Term operand, unsigned width) {
    if (width == 0) return terms.constant(0);
    return operand->width <= width ? operand : operand & low_bits(width);
  };
  const auto widths = widths_read(compute);
  a = cut(a, widths[0]);
  b = cut(b, widths[1]);
  c = cut(c, widths[2]);
  if (a->is_constant() && b->is_constant() && c->is_constant()) {
    return terms.constant(ir::evaluate(compute, a->value, b->value, c->value));
  }

  if (compute.primitive == Primitive::move) return a;

  const ir::Compute normal = normal_form(compute);
  if (commutes_exactly(normal) && (a->is_constant() || (!b->is_constant() && b < a))) {
    std::swap(a, b);
  }
  const Operands operands{a, b, c};
  if (const auto simpler = simplify(normal, operands)) return *simpler;
  const Bits ones = possible_ones(normal, operands);
  return ones == 0 ? terms.constant(0) : terms.operation(normal, operands, ones);
}

}  // namespace atomcheck::symbolic
