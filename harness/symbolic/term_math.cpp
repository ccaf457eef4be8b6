#include "symbolic/term_math.h"

#include <bit>

#include "symbolic/floats.h"

namespace atomcheck::symbolic {

Type type_of(Format lane) {
  switch (lane) {
    case Format::f16: return Type::f16;
    case Format::bf16: return Type::bf16;
    case Format::f32: return Type::f32;
    case Format::f64: return Type::f64;
    default: break;
  }
  const Type byte = facts(lane).is_signed ? Type::s8 : Type::u8;
  return static_cast<Type>(static_cast<int>(byte) + std::countr_zero(bytes_of(lane)));
}

Term TermMath::number(int value) const {
  return convert(Type::s64, type_of(lane), terms->constant(static_cast<Bits>(value)));
}

Term TermMath::of(Primitive primitive, Term a, Term b) const {
  return apply(primitive, type_of(lane), a, b);
}

Term TermMath::extremum(Primitive primitive, Term a, Term b) const {
  const Type type = type_of(lane);
  const Term result = of(primitive, a, b);
  if (nan == NanRule::ignore) return result;
  return select(holds_nan(type, a), a, select(holds_nan(type, b), b, result));
}

Wide WideTermMath::add(Wide a, Wide b) {
  const Term low = a.low + b.low;
  return {low, a.high + b.high + !at_most(a.low, low)};
}

Wide WideTermMath::sub(Wide a, Wide b) {
  return {a.low - b.low, a.high - b.high - !at_most(b.low, a.low)};
}

Wide WideTermMath::mul(Wide a, Wide b) {
  const auto times = [](Term x, Term y) { return apply(Primitive::mul, Type::u64, x, y); };
  const Term carried = apply(Primitive::mul_high, Type::u64, a.low, b.low);
  return {times(a.low, b.low), carried + times(a.low, b.high) + times(a.high, b.low)};
}

Term WideTermMath::less(Wide a, Wide b) {
  return symbolic::select(symbolic::equal(a.high, b.high), !at_most(b.low, a.low),
                          !at_most(b.high, a.high));
}

}  // namespace atomcheck::symbolic
