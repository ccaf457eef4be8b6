#include "symbolic/lemmas.h"

#include <algorithm>
#include <bit>

#include "symbolic/floats.h"
#include "symbolic/remainder.h"

namespace atomcheck::symbolic {
namespace {

bool is_basic_arithmetic(Term term) {
  return term->is(Primitive::add) || term->is(Primitive::sub) || term->is(Primitive::mul) ||
         term->is(Primitive::div);
}

Type result_type_of(Term term) {
  return term->is(Primitive::convert) ? term->operation.result_type : term->operation.type;
}

// Rounding twice is harmless here, as `wider` has over twice the precision of the term's type.
Term through(Type wider, Term term) {
  const Type type = term->operation.type;
  const auto widened = [&](Term operand) {
    if (ir::width_of(type) == 32) return convert(type, wider, operand);
    const Term f32 = convert(type, Type::f32, operand);
    return wider == Type::f32 ? f32 : convert(Type::f32, wider, f32);
  };
  const Term wide = apply(term->operation.primitive, wider, widened(term->operands[0]),
                          widened(term->operands[1]));
  return convert(wider, type, wide);
}

Term rounded_to_high_half(Term f32) {
  const Term rounded = bits_at(f32 + 0x7fff + bits_at(f32, 16, 1), 16, 16);
  const Term nan = f32->terms->constant(ir::soft::default_nan(Type::bf16));
  return select(holds_nan(Type::f32, f32), nan, rounded);
}

// CUDA's headers write bf16 add, sub and mul as an fma with a constant.
std::vector<Term> without_fma(Term term) {
  const Type type = term->operation.type;
  const Bits one = ir::soft::one(type);
  const Bits sign = ir::sign_bit_of(type);
  const auto& [a, b, c] = term->operands;
  if (c->is(sign)) return {apply(Primitive::mul, type, a, b)};
  for (const auto& [factor, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (factor->is(one)) return {apply(Primitive::add, type, other, c)};
    if (factor->is(one | sign)) return {apply(Primitive::sub, type, c, other)};
  }
  return {};
}

Term nan_lemma(Term term) {
  const Type from = term->operation.type;
  const Type to = result_type_of(term);
  if (!ir::is_float(to)) return term->terms->constant(1);
  const auto& [a, b, c] = term->operands;
  const Term given_nan = holds_nan(from, a) | holds_nan(from, b) | holds_nan(from, c);
  if (term->is(Primitive::convert)) return equal(holds_nan(to, term), given_nan);
  return implies(given_nan, holds_nan(to, term));
}

// Code often asks for a float's sign by way of a wider type.
Term sign_lemma(Term term) {
  const Type from = term->operation.type;
  const Type to = result_type_of(term);
  if (!term->is(Primitive::convert) || !ir::is_float(from) || !ir::is_float(to))
    return term->terms->constant(1);
  const Term value = term->operands[0];
  return holds_nan(from, value) |
         equal(term >> (ir::width_of(to) - 1), value >> (ir::width_of(from) - 1));
}

Term same_operands(Term first, Term second) {
  const auto& [a, b, c] = first->operands;
  const auto& [x, y, z] = second->operands;
  return equal(a, x) & equal(b, y) & equal(c, z);
}

// Equal operands give equal results, and so do swapped ones where the operation commutes.
Term congruence(Term first, Term second) {
  const ir::Compute& one = first->operation;
  const ir::Compute& other = second->operation;
  if (one.type != other.type || one.result_type != other.result_type ||
      one.rounding != other.rounding) {
    return first->terms->constant(1);
  }
  const Term in_order = implies(same_operands(first, second), equal(first, second));
  if (!first->is(Primitive::add) && !first->is(Primitive::mul)) return in_order;
  const Term swapped = equal(first->operands[0], second->operands[1]) &
                       equal(first->operands[1], second->operands[0]);
  return in_order & implies(swapped, same_value(one.type, first, second));
}

// The low bits of a product depend on the factors' low bits alone, whatever the types.
Term product_congruence(Term first, Term second) {
  Term lemma = first->terms->constant(1);
  for (unsigned width = 8; width <= std::min(first->width, second->width); width *= 2) {
    const auto agree = [&](Term a, Term b) {
      return equal(a & low_bits(width), b & low_bits(width));
    };
    const auto& [a, b, c] = first->operands;
    const auto& [x, y, z] = second->operands;
    const Term same_factors = (agree(a, x) & agree(b, y)) | (agree(a, y) & agree(b, x));
    lemma = lemma & implies(same_factors, agree(first, second));
  }
  return lemma;
}

Term same_integer(Type first_type, Term first, Type second_type, Term second) {
  const Term wide = convert(first_type, Type::u64, first);
  const Term same_bits = equal(wide, convert(second_type, Type::u64, second));
  if (ir::is_signed(first_type) == ir::is_signed(second_type)) return same_bits;
  return same_bits & at_most(wide, low_bits(63));
}

Term has_quotient(Term division) {
  const Type type = division->operation.type;
  const auto& [a, b, c] = division->operands;
  const Term by_zero = equal(b, 0);
  if (!ir::is_signed(type)) return !by_zero;
  return !(by_zero | (equal(a, ir::sign_bit_of(type)) & equal(b, ir::mask_of(type))));
}

// Equal numbers give equal quotients, whatever the types.
Term quotient_congruence(Term first, Term second) {
  const auto agree = [&](Term a, Term b) {
    return same_integer(first->operation.type, a, second->operation.type, b);
  };
  const Term same_numbers = agree(first->operands[0], second->operands[0]) &
                            agree(first->operands[1], second->operands[1]);
  return implies(same_numbers & has_quotient(first) & has_quotient(second), agree(first, second));
}

// Division by 1 or -1 is often a case of its own in the code.
Term unit_divisor_lemma(Term division) {
  const Type type = division->operation.type;
  const auto& [a, b, c] = division->operands;
  const Term by_one = implies(equal(b, 1), equal(division, a));
  if (!ir::is_signed(type)) return by_one;
  const Term opposite = apply(Primitive::sub, type, a->terms->constant(0), a);
  return by_one & implies(equal(b, ir::mask_of(type)), equal(division, opposite));
}

bool is_integer(Term term, Primitive primitive) {
  return term->is(primitive) && !ir::is_float(term->operation.type);
}

Term pair_lemma(Term first, Term second) {
  const auto both = [&](Primitive primitive) {
    return is_integer(first, primitive) && is_integer(second, primitive);
  };
  if (!first->is(second->operation.primitive)) return first->terms->constant(1);
  if (both(Primitive::mul)) return product_congruence(first, second);
  if (both(Primitive::div)) return quotient_congruence(first, second) & congruence(first, second);
  return congruence(first, second);
}

void add_uninterpreted(Term root, std::vector<Term>& found) {
  for (const Term term : subterms(root)) {
    if (detail_needed(term) == Detail::bits) continue;
    if (std::find(found.begin(), found.end(), term) == found.end()) found.push_back(term);
  }
}

}  // namespace

Detail detail_needed(Term term) {
  if (term->form != Form::operation) return Detail::bits;
  if (ir::is_transcendental(term->operation.primitive)) return Detail::never;
  const bool on_floats = ir::is_float(term->operation.type) || ir::is_float(result_type_of(term));
  const bool by_constant = term->operands[1]->is_constant();
  switch (term->operation.primitive) {
    case Primitive::convert:
    case Primitive::round_to_integer: return on_floats ? Detail::conversions : Detail::bits;
    case Primitive::add:
    case Primitive::sub:
    case Primitive::fma:
    case Primitive::sqrt: return on_floats ? Detail::arithmetic : Detail::bits;
    case Primitive::mul: return on_floats || !by_constant ? Detail::arithmetic : Detail::bits;
    case Primitive::mul_high:
    case Primitive::div:
    case Primitive::rem: {
      const bool by_shift = by_constant && std::has_single_bit(term->operands[1]->value);
      return on_floats || !by_shift ? Detail::arithmetic : Detail::bits;
    }
    default: return Detail::bits;
  }
}

std::vector<Term> restatements(Term term, bool through_f64) {
  const ir::Compute& operation = term->operation;
  if (!ir::is_float(operation.type) || operation.rounding != ir::Rounding::nearest_even) return {};
  if (term->is(Primitive::fma)) return without_fma(term);

  const auto& [a, b, c] = term->operands;
  std::vector<Term> ways;
  if (is_basic_arithmetic(term) && ir::width_of(operation.type) == 16) {
    ways.push_back(through(Type::f32, term));
  }
  if (is_basic_arithmetic(term) && operation.type != Type::f64 && through_f64) {
    ways.push_back(through(Type::f64, term));
  }
  if (term->is(Primitive::sub)) {
    ways.push_back(apply(Primitive::add, operation.type, a, negated(operation.type, b)));
  }
  if (operation.type == Type::bf16 && operation.result_type == Type::f32) ways.push_back(a << 16);
  if (operation.type == Type::f32 && operation.result_type == Type::bf16) {
    ways.push_back(rounded_to_high_half(a));
  }
  return ways;
}

Term lemmas_for(Term goal) {
  Term lemmas = goal->terms->constant(1);
  std::vector<Term> opaque;
  add_uninterpreted(goal, opaque);
  const bool uses_f64 = std::ranges::any_of(opaque, [](Term term) {
    return is_basic_arithmetic(term) && term->operation.type == Type::f64;
  });
  for (const Term term : subterms(goal)) {
    if (const auto divisor = modulus_of(term)) lemmas = lemmas & at_most(term, *divisor - 1);
  }
  for (std::size_t next = 0; next < opaque.size(); ++next) {
    const Term term = opaque[next];
    lemmas = lemmas & nan_lemma(term) & sign_lemma(term);
    if (is_integer(term, Primitive::div)) lemmas = lemmas & unit_divisor_lemma(term);
    for (const Term way : restatements(term, uses_f64)) {
      lemmas = lemmas & same_value(result_type_of(term), term, way);
      add_uninterpreted(way, opaque);
    }
    for (std::size_t earlier = 0; earlier < next; ++earlier) {
      lemmas = lemmas & pair_lemma(opaque[earlier], term);
    }
  }
  return lemmas;
}

}  // namespace atomcheck::symbolic
