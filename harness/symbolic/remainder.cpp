#include "symbolic/remainder.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace atomcheck::symbolic {
namespace {

using Big = boost::multiprecision::uint256_t;

// floor(dividend * factor / 2^shift), with nothing lost to overflow.
struct Scaled {
  Big factor;
  unsigned shift = 0;
};

bool is_unsigned(Term term) {
  return term->form == Form::operation && !ir::is_float(term->operation.type) &&
         !ir::is_signed(term->operation.type);
}

bool is_by_constant(Term term, Primitive primitive) {
  return term->is(primitive) && is_unsigned(term) && term->operands[1]->is_constant();
}

std::optional<Scaled> as_scaled(Term term, Term dividend);

// ((x - t) >> 1) + t is (x + t) / 2 without the carry, where t is at most x.
std::optional<Scaled> as_average(Term halved, Term part, Term dividend) {
  if (!is_by_constant(halved, Primitive::shift_right) || !halved->operands[1]->is(1)) return {};
  const Term difference = halved->operands[0];
  if (!difference->is(Primitive::sub) || ir::is_float(difference->operation.type) ||
      ir::width_of(difference->operation.type) < dividend->width ||
      difference->operands[0] != dividend || difference->operands[1] != part) {
    return std::nullopt;
  }
  const std::optional<Scaled> scaled = as_scaled(part, dividend);
  if (!scaled || (scaled->factor >> scaled->shift) != 0) return std::nullopt;
  return Scaled{scaled->factor + (Big(1) << scaled->shift), scaled->shift + 1};
}

std::optional<Scaled> as_scaled(Term term, Term dividend) {
  if (term->form != Form::operation || ir::is_float(term->operation.type)) return std::nullopt;
  const auto& [a, b, c] = term->operands;
  const unsigned width = ir::width_of(term->operation.type);
  if (is_by_constant(term, Primitive::mul_high) && a == dividend) return Scaled{b->value, width};
  if (term->is(Primitive::mul) && b->is_constant() && a == dividend &&
      a->width + b->width <= width) {
    return Scaled{b->value};
  }
  if (term->is(Primitive::add) && width >= dividend->width) {
    const std::optional<Scaled> average = as_average(a, b, dividend);
    return average ? average : as_average(b, a, dividend);
  }
  if (!is_by_constant(term, Primitive::shift_right) || b->value >= 64) return std::nullopt;
  std::optional<Scaled> scaled = as_scaled(a, dividend);
  if (scaled) scaled->shift += static_cast<unsigned>(b->value);
  return scaled && scaled->shift < 160 ? scaled : std::nullopt;
}

// Granlund and Montgomery's condition, in "Division by invariant integers using multiplication".
bool is_quotient(Term term, Term dividend, Bits divisor) {
  const std::optional<Scaled> scaled = as_scaled(term, dividend);
  if (!scaled) return false;
  const Big one = Big(1) << scaled->shift;
  const Big product = scaled->factor * divisor;
  return product >= one && ((product - one) << dividend->width) <= one;
}

}  // namespace

std::optional<Bits> modulus_of(Term term) {
  if (term->form != Form::operation || ir::is_float(term->operation.type)) return std::nullopt;
  const auto& [a, b, c] = term->operands;
  if (is_by_constant(term, Primitive::rem) && !b->is(0)) return b->value;
  const bool subtracts = term->is(Primitive::sub);
  if (!subtracts && !term->is(Primitive::add)) return std::nullopt;

  const Bits mask = ir::mask_of(term->operation.type);
  for (const auto& [dividend, multiple] : {std::pair(a, b), std::pair(b, a)}) {
    const bool is_multiple = multiple->is(Primitive::mul) && multiple->operands[1]->is_constant() &&
                             !ir::is_float(multiple->operation.type) &&
                             ir::mask_of(multiple->operation.type) == mask;
    if (!is_multiple || (subtracts && dividend != a)) continue;
    const Bits factor = multiple->operands[1]->value;
    const Bits divisor = subtracts ? factor : (0 - factor) & mask;
    if (divisor != 0 && is_quotient(multiple->operands[0], dividend, divisor)) return divisor;
  }
  return std::nullopt;
}

}  // namespace atomcheck::symbolic
