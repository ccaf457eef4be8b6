// The math over which the op table's steps run in the prover.
#pragma once

#include "model/semantics.h"
#include "symbolic/wide.h"

namespace atomcheck::symbolic {

// The IR's type for a lane format.
Type type_of(Format lane);

struct TermMath {
  Terms* terms;
  Format lane;
  NanRule nan;

  // A bool's sum and product are logical.
  Term add(Term a, Term b) const {
    return lane == Format::boolean ? a | b : of(Primitive::add, a, b);
  }
  Term mul(Term a, Term b) const {
    return lane == Format::boolean ? a & b : of(Primitive::mul, a, b);
  }
  Term sub(Term a, Term b) const { return of(Primitive::sub, a, b); }
  Term div(Term a, Term b) const { return of(Primitive::div, a, b); }
  Term min(Term a, Term b) const { return extremum(Primitive::min, a, b); }
  Term max(Term a, Term b) const { return extremum(Primitive::max, a, b); }
  Term bit_and(Term a, Term b) const { return of(Primitive::bit_and, a, b); }
  Term bit_or(Term a, Term b) const { return of(Primitive::bit_or, a, b); }
  Term bit_xor(Term a, Term b) const { return of(Primitive::bit_xor, a, b); }
  Term number(int value) const;
  static Term equal(Term a, Term b) { return symbolic::equal(a, b); }
  static Term less(Term a, Term b) { return !at_most(b, a); }
  static Term select(Term condition, Term a, Term b) { return symbolic::select(condition, a, b); }

 private:
  Term of(Primitive primitive, Term a, Term b) const;
  Term extremum(Primitive primitive, Term a, Term b) const;
};

// The same on 128-bit integers, which the prover cannot divide.
struct WideTermMath {
  Terms* terms;
  bool is_signed;

  static Wide add(Wide a, Wide b);
  static Wide sub(Wide a, Wide b);
  static Wide mul(Wide a, Wide b);
  Wide div(Wide /*a*/, Wide /*b*/) const { return wide_variable(*terms, 128); }
  Wide min(Wide a, Wide b) const { return select(less(ranked(a), ranked(b)), a, b); }
  Wide max(Wide a, Wide b) const { return select(less(ranked(a), ranked(b)), b, a); }
  static Wide bit_and(Wide a, Wide b) { return {a.low & b.low, a.high & b.high}; }
  static Wide bit_or(Wide a, Wide b) { return {a.low | b.low, a.high | b.high}; }
  static Wide bit_xor(Wide a, Wide b) { return {a.low ^ b.low, a.high ^ b.high}; }
  Wide number(int value) const { return terms->constant(static_cast<Bits>(value)); }
  static Term equal(Wide a, Wide b) { return symbolic::equal(a, b); }
  static Term less(Wide a, Wide b);
  static Wide select(Term condition, Wide a, Wide b) { return symbolic::select(condition, a, b); }

 private:
  Wide ranked(Wide value) const { return {value.low, value.high ^ (Bits{is_signed} << 63)}; }
};

}  // namespace atomcheck::symbolic
