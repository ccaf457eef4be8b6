#include "symbolic/distance.h"

#include <bit>

#include "symbolic/slices.h"

namespace atomcheck::symbolic {
namespace {

// A constant plus multiples of terms, modulo 2^width.
class Sum {
 public:
  explicit Sum(unsigned width) : width_(width) {}

  void add(Term term, Bits factor) {
    if (term->is_constant()) {
      constant_ += factor * term->value;
    } else if (term->form != Form::operation || --expansions_left_ < 0 || !expand(term, factor)) {
      factors_[term] += factor;
    }
  }

  Term term(Terms& terms) const {
    Term total = terms.constant(constant_);
    for (const auto& [summand, factor] : factors_) {
      const Bits reduced = factor & low_bits(width_);
      if (reduced == low_bits(width_)) {
        total = total - summand;
      } else if (reduced != 0) {
        total = total + apply(Primitive::mul, Type::u64, summand, terms.constant(reduced));
      }
    }
    return total & low_bits(width_);
  }

 private:
  // Whether the operation's own wrapping cannot show: it is too wide for that, or it never wraps.
  bool is_exact(Term term) const {
    const unsigned full = ir::width_of(term->operation.type);
    return !ir::is_float(term->operation.type) &&
           (full >= width_ || (term->width < full && !term->is(Primitive::sub)));
  }

  bool expand(Term term, Bits factor) {
    if (!is_exact(term)) return false;
    const auto& [a, b, c] = term->operands;
    if (term->is(Primitive::add) || term->is(Primitive::sub) || term->is(Primitive::move) ||
        is_joined(term)) {
      add(a, factor);
      add(b, term->is(Primitive::sub) ? 0 - factor : factor);
      return true;
    }
    if (term->is(Primitive::convert)) {
      if (ir::is_float(term->operation.result_type) || term->width < width_ ||
          ir::width_of(term->operation.type) < width_) {
        return false;
      }
      add(a, factor);
      return true;
    }
    if (!b->is_constant()) return false;
    if (term->is(Primitive::mul)) {
      add(a, factor * b->value);
      return true;
    }
    if (term->is(Primitive::shift_left) && b->value < 64) {
      add(a, factor << b->value);
      return true;
    }
    // Rounding an address down takes its low bits away from it.
    const Bits counted = factor == 0 ? 0 : low_bits(width_) >> std::countr_zero(factor);
    const Bits cleared = ~b->value & counted & a->ones;
    if (!term->is(Primitive::bit_and) || cleared > 0xff || (cleared != 0 && a->width <= 8))
      return false;
    add(a, factor);
    if (cleared != 0) factors_[a & cleared] -= factor;
    return true;
  }

  unsigned width_;
  int expansions_left_ = 1000;  // a graph can hold exponentially many summands
  Bits constant_ = 0;
  std::map<Term, Bits> factors_;
};

}  // namespace

Term distance(Term from, Term to, unsigned width) {
  Sum sum(width);
  sum.add(to, 1);
  sum.add(from, ~Bits{0});
  return sum.term(*to->terms);
}

}  // namespace atomcheck::symbolic
