// A symbolic value of up to 128 bits. For a narrower one the high half is the constant 0, which
// every operation folds away.
#pragma once

#include "symbolic/bytes.h"
#include "symbolic/term.h"

namespace atomcheck::symbolic {

struct Wide {
  Wide() = default;
  Wide(Term low_half) : low(low_half), high(low_half->terms->constant(0)) {}
  Wide(Term low_half, Term high_half) : low(low_half), high(high_half) {}

  Term low;
  Term high;

  Sources sources() const { return low->sources | high->sources; }
  bool operator==(const Wide&) const = default;
};

inline Wide wide_variable(Terms& terms, unsigned width, Sources source = from_elsewhere) {
  if (width <= 64) return terms.variable(width, source);
  return {terms.variable(64, source), terms.variable(width - 64, source)};
}

// Takes bits of one half.
inline Term bits_at(Wide value, unsigned position, unsigned width) {
  return bits_at(position < 64 ? value.low : value.high, position % 64, width);
}

inline Term equal(Wide a, Wide b) {
  return equal(a.low, b.low) & equal(a.high, b.high);
}

inline Wide select(Term condition, Wide then, Wide otherwise) {
  return {select(condition, then.low, otherwise.low), select(condition, then.high, otherwise.high)};
}

inline Wide load_wide(Bytes& memory, Unknowns& unknowns, unsigned size) {
  const Term low = memory.load(unknowns, 0, std::min(size, 8U), from_target);
  return size <= 8 ? Wide(low) : Wide(low, memory.load(unknowns, 8, size - 8, from_target));
}

inline void store_wide(Bytes& memory, unsigned size, Wide value) {
  memory.store(0, std::min(size, 8U), value.low);
  if (size > 8) memory.store(8, size - 8, value.high);
}

inline CellBits evaluate(const Valuation& valuation, Wide value) {
  return CellBits{valuation.evaluate(value.high)} << 64 | valuation.evaluate(value.low);
}

}  // namespace atomcheck::symbolic
