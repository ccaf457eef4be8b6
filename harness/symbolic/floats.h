// Questions about floats, asked of their bits. No integer is a NaN or a subnormal.
#pragma once

#include "ir/soft_float.h"
#include "symbolic/term.h"

namespace atomcheck::symbolic {

inline Term magnitude_of(Type type, Term value) {
  return value & (ir::sign_bit_of(type) - 1);
}

inline Term negated(Type type, Term value) {
  return value ^ ir::sign_bit_of(type);
}

inline Term holds_nan(Type type, Term value) {
  if (!ir::is_float(type)) return value->terms->constant(0);
  return !at_most(magnitude_of(type, value), ir::soft::infinity(type));
}

inline Term holds_finite(Type type, Term value) {
  if (!ir::is_float(type)) return value->terms->constant(1);
  return at_most(magnitude_of(type, value), ir::soft::infinity(type) - 1);
}

inline Term holds_zero(Type type, Term value) {
  return equal(ir::is_float(type) ? magnitude_of(type, value) : value, 0);
}

inline Term flushed(Type type, Term value) {
  return ir::is_float(type) ? apply(Primitive::flush_subnormal, type, value, value) : value;
}

// The same bits, or two NaNs.
inline Term same_value(Type type, Term a, Term b) {
  return equal(a, b) | (holds_nan(type, a) & holds_nan(type, b));
}

}  // namespace atomcheck::symbolic
