// Much that a call works out from its address and its lane, such as a shift or a rank, has only one
// value on a path. With that value in its place, most of what follows needs no solver.
#pragma once

#include "symbolic/claim.h"
#include "symbolic/code.h"
#include "symbolic/path.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {

inline bool is_of_layout(Term term) {
  return term->sources != 0 && (term->sources & ~from_layout) == 0;
}

// What the path has assumed of addresses and lanes alone.
Term layout_of(const Path& path);

// `term`, or a simpler one that equals it on this path.
Term settled(const Claim& claim, Solver& solver, const Path& path, Term term);

// Does that to every part of every live register.
void settle_registers(const Code& code, const Claim& claim, Solver& solver, Path& path);

// Lanes may find their groups by a hash of the address. It is taken to be any value, which is the
// same for the same term.
Term unless_a_hash(const Claim& claim, Term term);

}  // namespace atomcheck::symbolic
