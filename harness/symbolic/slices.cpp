#include "symbolic/slices.h"

#include <algorithm>
#include <bit>

namespace atomcheck::symbolic {
namespace {

constexpr unsigned most_trimmed_depth = 4;

// `value & mask`, with all ones as the mask of a term that has none.
struct Masked {
  Term value;
  Bits mask;
};

Masked as_masked(Term term) {
  if (term->is_constant()) return {term->terms->constant(~Bits{0}), term->value};
  const std::optional<Bits> mask = constant_operand(term, Primitive::bit_and);
  return mask ? Masked{term->operands[0], *mask} : Masked{term, ~Bits{0}};
}

// `value << count`, where no bit is shifted out.
struct Shifted {
  Term value;
  unsigned count;
};

std::optional<Shifted> as_shifted(Term term) {
  const std::optional<Bits> count = constant_operand(term, Primitive::shift_left);
  if (!count) return std::nullopt;
  return Shifted{term->operands[0] & (ir::mask_of(term->operation.type) >> *count),
                 static_cast<unsigned>(*count)};
}

void add_slices(Term term, std::vector<Term>& slices) {
  if (is_joined(term)) {
    add_slices(term->operands[0], slices);
    return add_slices(term->operands[1], slices);
  }
  const Masked own = as_masked(term);
  const auto twin =
      std::ranges::find(slices, own.value, [](Term slice) { return as_masked(slice).value; });
  if (twin == slices.end()) return slices.push_back(term);
  *twin = own.value & (own.mask | as_masked(*twin).mask);
}

// A compiler leaves the neighbours above a cell in place where only low bits of a result are used.
Term without_slices_above(Term term, unsigned width, unsigned depth) {
  if (term->width <= width) return term;
  if (is_joined(term)) return term & low_bits(width);
  const bool keeps_low_bits_apart = term->is(Primitive::add) || term->is(Primitive::sub) ||
                                    term->is(Primitive::mul) || term->is(Primitive::bit_and) ||
                                    term->is(Primitive::bit_or) || term->is(Primitive::bit_xor) ||
                                    term->is(Primitive::select);
  if (depth == 0 || !keeps_low_bits_apart || ir::is_float(term->operation.type)) return term;
  const auto& [a, b, c] = term->operands;
  const Term left = without_slices_above(a, width, depth - 1);
  const Term right = without_slices_above(b, width, depth - 1);
  return left == a && right == b ? term : apply(term->operation, left, right, c);
}

}  // namespace

std::optional<Bits> constant_operand(Term term, Primitive primitive) {
  if (!term->is(primitive) || ir::is_float(term->operation.type) ||
      !term->operands[1]->is_constant())
    return std::nullopt;
  return term->operands[1]->value;
}

bool is_joined(Term term) {
  return term->is(Primitive::bit_or) && (term->operands[0]->ones & term->operands[1]->ones) == 0;
}

Term joined(Term a, Term b) {
  std::vector<Term> slices;
  add_slices(a, slices);
  add_slices(b, slices);
  std::ranges::sort(slices, {}, [](Term slice) { return std::countr_zero(slice->ones); });
  Terms& terms = *a->terms;
  Term whole = slices.front();
  for (const Term slice : std::span(slices).subspan(1)) {
    whole = terms.operation({Primitive::bit_or}, {whole, slice, terms.constant(0)},
                            whole->ones | slice->ones);
  }
  return whole;
}

std::optional<Term> simplify_masking(Term value, Bits mask) {
  if ((value->ones & ~mask) == 0) return value;
  if (value->form != Form::operation || ir::is_float(value->operation.type)) return std::nullopt;
  const auto& [a, b, c] = value->operands;
  if (const auto inner = constant_operand(value, Primitive::bit_and)) return a & (*inner & mask);
  if (is_joined(value)) return (a & mask) | (b & mask);
  // A wide value is cut in two for a shuffle, and must join up again.
  const bool is_half = value->width > 32 && mask == low_bits(32);
  if (!is_half && (value->is(Primitive::bit_or) || value->is(Primitive::bit_xor))) {
    if ((a->ones & mask) == 0) return b & mask;
    if ((b->ones & mask) == 0) return a & mask;
  }
  if (const auto shifted = as_shifted(value))
    return (shifted->value & (mask >> shifted->count)) << shifted->count;
  const bool extends = value->is(Primitive::convert) && !ir::is_float(value->operation.result_type);
  if (extends && (mask & ~(ir::mask_of(value->operation.type) & value->ones)) == 0) return a & mask;
  if (mask > low_bits(16)) return std::nullopt;
  const Term trimmed = without_slices_above(value, std::bit_width(mask), most_trimmed_depth);
  return trimmed == value ? std::nullopt : std::optional(trimmed & mask);
}

std::optional<Term> simplify_flipping(Term value, Bits flipped) {
  constexpr Bits signs = 0x8000'8000'8000'8000;
  if ((flipped & ~(value->ones & signs)) != 0) return std::nullopt;
  const auto& [a, b, c] = value->operands;
  if (is_joined(value)) return (a ^ (flipped & a->ones)) | (b ^ (flipped & b->ones));
  const std::optional<Shifted> shifted = as_shifted(value);
  if (!shifted) return std::nullopt;
  return (shifted->value ^ (flipped >> shifted->count)) << shifted->count;
}

std::optional<Term> simplify_shift_left(Type type, Term value, Bits count) {
  if (count >= ir::width_of(type)) return value->terms->constant(0);
  if (count == 0) return value;
  const Term by = value->terms->constant(count);
  if (is_joined(value)) {
    return apply(Primitive::shift_left, type, value->operands[0], by) |
           apply(Primitive::shift_left, type, value->operands[1], by);
  }
  if (const auto inner = as_shifted(value))
    return apply(Primitive::shift_left, type, inner->value, by + inner->count);
  const auto [whole, mask] = as_masked(value);
  if (constant_operand(whole, Primitive::shift_right) == count &&
      whole->operation.type == Type::u64)
    return whole->operands[0] & (mask << count & ir::mask_of(type));
  const bool keeps_every_bit = value->width + count <= ir::width_of(type);
  if (keeps_every_bit && type != Type::u64) return value << static_cast<unsigned>(count);
  return std::nullopt;
}

std::optional<Term> simplify_shift_right(Term value, Bits count) {
  if (count >= value->width) return value->terms->constant(0);
  const auto by = static_cast<unsigned>(count);
  const auto& [a, b, c] = value->operands;
  if (is_joined(value)) return a >> by | b >> by;
  if (const auto mask = constant_operand(value, Primitive::bit_and)) return a >> by & (*mask >> by);
  if (const auto inner = as_shifted(value)) {
    return inner->count >= by ? inner->value << (inner->count - by)
                              : inner->value >> (by - inner->count);
  }
  const std::optional<Bits> earlier = constant_operand(value, Primitive::shift_right);
  if (earlier && value->operation.type == Type::u64)
    return a >> (static_cast<unsigned>(*earlier) + by);
  return std::nullopt;
}

std::optional<Term> simplify_permute(Term low, Term high, Bits selector) {
  constexpr Bits copies_sign = 0x8888;
  if ((selector & copies_sign) != 0) return std::nullopt;
  const auto picked = [&](unsigned place) {
    return static_cast<unsigned>(selector >> 4 * place & 7);
  };
  Term result = low->terms->constant(0);
  for (unsigned start = 0, run = 0; start < 4; start += run) {
    const unsigned first = picked(start);
    for (run = 1; start + run < 4 && (first + run) % 4 != 0 && picked(start + run) == first + run;)
      ++run;
    result = result | bits_at(first < 4 ? low : high, 8 * (first % 4), 8 * run) << 8 * start;
  }
  return result;
}

}  // namespace atomcheck::symbolic
