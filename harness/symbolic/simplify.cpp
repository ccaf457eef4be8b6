// Builds operations in a normal form. That decides most of a retry loop's branches without the
// solver, and keeps a value the same term however often it is moved and truncated.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "symbolic/term.h"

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
  normal.rounding = compute.rounding;
  if (compute.primitive == Primitive::convert) normal.result_type = compute.result_type;
  return normal;
}

unsigned result_width(const ir::Compute& compute, const Operands& operands) {
  const auto& [a, b, c] = operands;
  const unsigned full = ir::width_of(compute.type);
  switch (compute.primitive) {
    case Primitive::bit_and: return std::min(a->width, b->width);
    case Primitive::bit_or:
    case Primitive::bit_xor:
    case Primitive::select:
    case Primitive::min:
    case Primitive::max: return ir::is_float(compute.type) ? full : std::max(a->width, b->width);
    case Primitive::add:
      return ir::is_float(compute.type) ? full : std::min(full, std::max(a->width, b->width) + 1);
    case Primitive::shift_left:
      return b->is_constant() ? static_cast<unsigned>(std::min<Bits>(full, a->width + b->value))
                              : full;
    case Primitive::shift_right:
      if (ir::is_signed(compute.type)) return full;
      return b->is_constant() && b->value < a->width ? a->width - b->value : a->width;
    case Primitive::permute: return 32;
    case Primitive::equal:
    case Primitive::less:
    case Primitive::less_equal:
    case Primitive::unordered: return 1;
    case Primitive::convert: return ir::width_of(compute.result_type);
    default: return full;
  }
}

// The constant of `term`, if it applies `primitive` to something and a constant.
std::optional<Bits> constant_operand(Term term, Primitive primitive) {
  if (!term->is(primitive) || !term->operands[1]->is_constant()) return std::nullopt;
  return term->operands[1]->value;
}

bool are_complements(Term a, Term b) {
  const auto negates = [](Term negation, Term predicate) {
    return constant_operand(negation, Primitive::bit_xor) == Bits{1} &&
           negation->operands[0] == predicate;
  };
  return a->width == 1 && (negates(a, b) || negates(b, a));
}

// A value that is put together from two parts: `low | high << shift`, which do not overlap.
struct Packed {
  Term low;
  Term high;
  Bits shift;
};

std::optional<Packed> as_packed(Term low, Term shifted) {
  for (int order = 0; order < 2; ++order, std::swap(low, shifted)) {
    const std::optional<Bits> shift = constant_operand(shifted, Primitive::shift_left);
    if (shift && low->width <= *shift &&
        shifted->operands[0]->width + *shift <= ir::width_of(shifted->operation.type)) {
      return Packed{low, shifted->operands[0], *shift};
    }
  }
  return std::nullopt;
}

std::optional<Packed> as_packed(Term term) {
  if (!term->is(Primitive::bit_or)) return std::nullopt;
  return as_packed(term->operands[0], term->operands[1]);
}

// In the rules below, `b` is the constant if there is one.

std::optional<Term> simplify_and(Term a, Term b) {
  if (a == b) return a;
  if (b->is(0) || are_complements(a, b)) return a->terms->constant(0);
  if (!b->is_constant()) return std::nullopt;
  if ((low_bits(a->width) & ~b->value) == 0) return a;
  if (const auto mask = constant_operand(a, Primitive::bit_and)) {
    return a->operands[0] & (*mask & b->value);
  }
  if (const auto parts = as_packed(a); parts && b->width <= parts->shift) return parts->low & b;
  return std::nullopt;
}

std::optional<Term> simplify_or(Term a, Term b) {
  if (a == b || b->is(0)) return a;
  if (are_complements(a, b) || (a->width == 1 && b->is(1))) return a->terms->constant(1);
  // A shuffle takes a wide value apart, and puts it together again.
  const std::optional<Packed> parts = as_packed(a, b);
  if (parts && constant_operand(parts->high, Primitive::shift_right) == parts->shift &&
      parts->high->operation.type == Type::u64) {
    const Term whole = parts->high->operands[0];
    if (parts->low == (whole & low_bits(static_cast<unsigned>(parts->shift)))) return whole;
  }
  return std::nullopt;
}

std::optional<Term> simplify_xor(Term a, Term b) {
  if (a == b) return a->terms->constant(0);
  if (b->is(0)) return a;
  const auto flipped = constant_operand(a, Primitive::bit_xor);
  if (flipped && b->is_constant()) return a->operands[0] ^ (*flipped ^ b->value);
  return std::nullopt;
}

std::optional<Term> simplify_equal(Term a, Term b) {
  if (a == b) return a->terms->constant(1);
  if (a->width == 1 && b->is(1)) return a;
  if (a->width == 1 && b->is(0)) return !a;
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
  if (compute.primitive == Primitive::move) return a;
  if (ir::is_float(compute.type) || ir::is_float(compute.result_type)) return std::nullopt;
  switch (compute.primitive) {
    case Primitive::select: return simplify_select(a, b, c);
    case Primitive::bit_and: return simplify_and(a, b);
    case Primitive::bit_or: return simplify_or(a, b);
    case Primitive::bit_xor: return simplify_xor(a, b);
    case Primitive::equal: return simplify_equal(a, b);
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
      if (b->value >= a->width) return a->terms->constant(0);
      if (const auto parts = as_packed(a); parts && b->value >= parts->shift) {
        return apply(Primitive::shift_right, Type::u64, parts->high,
                     a->terms->constant(b->value - parts->shift));
      }
      return std::nullopt;
    case Primitive::sub:
      if (a == b) return a->terms->constant(0);
      [[fallthrough]];
    case Primitive::add:
    case Primitive::shift_left: return b->is(0) ? std::optional(a) : std::nullopt;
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

  const ir::Compute normal = normal_form(compute);
  if (commutes_exactly(normal) && (a->is_constant() || (!b->is_constant() && b < a))) {
    std::swap(a, b);
  }
  const Operands operands{a, b, c};
  if (const auto simpler = simplify(normal, operands)) return *simpler;
  return terms.operation(normal, operands, result_width(normal, operands));
}

}  // namespace atomcheck::symbolic
