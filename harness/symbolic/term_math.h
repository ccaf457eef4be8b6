// The math over which the op table's steps run in the prover.
#pragma once

#include "model/semantics.h"
#include "symbolic/term.h"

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

}  // namespace atomcheck::symbolic
