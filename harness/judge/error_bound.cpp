#include "judge/error_bound.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "oracle/scaled.h"

namespace atomcheck::judge {
namespace {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "the bounds need more digits than f64 has");

Real real_of(Format format, Bits finite) {
  const oracle::Scaled value = oracle::to_scaled(format, finite);
  const Real size = std::ldexp(static_cast<Real>(value.significand), value.exponent);
  return value.negative ? -size : size;
}

Real two_to(int exponent) {
  return std::ldexp(Real{1}, exponent);
}

// The relative error that `count` roundings can build up, with room for that of Real itself.
Real growth_of(const Rules& rules, Real count) {
  const Real unit = two_to(-oracle::precision_of(rules.cell().format));
  const Real step = unit * (1 + 4 * static_cast<Real>(rules.tolerance().ulp));
  if (step >= 1) return std::numeric_limits<Real>::infinity();
  return std::expm1(count * step / (1 - step)) * (1 + two_to(-8));
}

Real count_roundings(const Rules& rules) {
  const Cell& cell = rules.cell();
  return static_cast<Real>(std::ranges::count_if(cell.operations, [&](const Operation& call) {
    return rules.tolerance().ulp > 0 || !is_neutral(cell.format, call);
  }));
}

// The absolute error that the calls can make near zero.
Real underflow_error(const Rules& rules) {
  const Format format = rules.cell().format;
  Real each =
      two_to(oracle::least_exponent(format)) * (1 + static_cast<Real>(rules.tolerance().ulp));
  if (rules.allows(Kind::flushes_subnormals)) each += 3 * real_of(format, smallest_normal(format));
  return each * static_cast<Real>(rules.cell().operations.size());
}

// The finite terms of a sum.
struct Terms {
  void include(Format format, Bits term) {
    if (is_zero(format, term)) return;
    if (!is_finite(format, term)) {
      special = true;
      return;
    }
    const oracle::Scaled scaled = oracle::to_scaled(format, term);
    quantum = std::min(quantum, scaled.exponent + std::countr_zero(scaled.significand));
    (scaled.negative ? down : up) += real_of(format, magnitude(format, term));
  }

  Real up = 0;
  Real down = 0;
  int quantum = std::numeric_limits<double>::max_exponent;  // all are multiples of 2^quantum
  bool special = false;
};

ErrorBound sum_spread(const Rules& rules, Grouping grouping) {
  const Cell& cell = rules.cell();
  const Format format = cell.format;
  Terms terms;
  terms.include(format, cell.initial);
  const Terms initial = terms;
  for (const Operation& call : cell.operations) {
    terms.include(format, call.op == Op::sub ? call.operand ^ sign_bit(format) : call.operand);
  }
  const Real reach = grouping == Grouping::any_regrouping
                         ? std::max(terms.up, terms.down)
                         : std::max(terms.up - initial.down, terms.down - initial.up);
  const Real largest = real_of(format, infinity(format) - 1);
  const bool unflushed =
      !rules.allows(Kind::flushes_subnormals) || terms.quantum >= 1 - exponent_bias(format);
  const bool exact = rules.tolerance().ulp == 0 && unflushed && reach <= largest &&
                     reach <= two_to(terms.quantum + oracle::precision_of(format));

  const Real growth = growth_of(rules, count_roundings(rules));
  const Real radius = growth * (terms.up + terms.down) + (1 + growth) * underflow_error(rules);
  const bool in_range = exact || reach + radius <= largest;
  return {.same = exact || (terms.special && in_range),
          .may_overflow = terms.special || !in_range,
          .bounded = in_range || rules.tolerance().ulp == 0,  // or an overflow may come back
          .informative = growth < Real{0.5},
          .centre = terms.special ? std::numeric_limits<Real>::quiet_NaN() : terms.up - terms.down,
          .radius = radius};
}

// The factors of a product that are finite and not zero. A divisor counts as its reciprocal.
struct Factors {
  void include(Format format, Bits factor, bool divides) {
    if (is_zero(format, factor) || !is_finite(format, factor)) {
      special = true;
      infinite = infinite || !is_zero(format, factor) || divides;
      return;
    }
    const std::uint64_t significand = oracle::to_scaled(format, factor).significand;
    const std::uint64_t odd = significand >> std::countr_zero(significand);
    odd_part = std::min(odd_part * static_cast<Real>(odd), two_to(64));
    if (divides && odd != 1) odd_part = two_to(64);
    subnormal = subnormal || is_subnormal(format, factor);

    const Real value = real_of(format, factor);
    product = divides ? product / value : product * value;
    const Real binades = std::log2(static_cast<double>(std::abs(value))) * (divides ? -1 : 1);
    (binades < 0 ? down : up) += std::abs(binades);
  }

  Real product = 1;
  Real odd_part = 1;  // of the product of the significands; saturates
  Real up = 0;        // in binades
  Real down = 0;
  bool special = false;
  bool infinite = false;
  bool subnormal = false;
};

ErrorBound product_spread(const Rules& rules, Grouping grouping) {
  const Cell& cell = rules.cell();
  const Format format = cell.format;
  const bool divides = rules.common_op() == Op::div;
  Factors factors;
  factors.include(format, cell.initial, false);
  const Factors initial = factors;
  for (const Operation& call : cell.operations) factors.include(format, call.operand, divides);

  Real high = factors.up - initial.down;
  Real low = initial.up - factors.down;
  if (grouping == Grouping::any_regrouping) {
    high = std::max(factors.up, divides ? factors.down - initial.down : 0);
    low = -std::max(factors.down, divides ? factors.up - initial.up : 0);
  }
  const bool flushes = rules.allows(Kind::flushes_subnormals);
  const bool fits =
      rules.tolerance().ulp == 0 && factors.odd_part < two_to(oracle::precision_of(format));
  const bool powers_of_two = fits && factors.odd_part == 1;
  const Real growth = growth_of(rules, count_roundings(rules));
  const Real margin = powers_of_two ? 0 : two_to(-20) + (fits ? 0 : std::log2(1 + growth));
  const int floor =
      powers_of_two && !flushes ? oracle::least_exponent(format) : 1 - exponent_bias(format);
  const bool overflows = high + margin >= exponent_bias(format) + 1;
  const bool in_range = !overflows && low - margin >= floor && !(flushes && factors.subnormal);

  return {
      .same = in_range && (fits || factors.special),
      // A divisor that has underflowed is a zero.
      .may_overflow = factors.infinite || overflows || (divides && !in_range),
      .bounded = in_range && !factors.special,
      .only_scales = fits && factors.odd_part == initial.odd_part,
      .informative = growth < Real{0.5},
      .centre = factors.special ? std::numeric_limits<Real>::quiet_NaN() : factors.product,
      .radius = growth * std::abs(factors.product) + two_to(oracle::least_exponent(format) - 1)};
}

}  // namespace

ErrorBound error_bound_of(const Rules& rules, Grouping grouping) {
  const Cell& cell = rules.cell();
  const auto brings_nan = [&](const Operation& call) { return is_nan(cell.format, call.operand); };
  if (is_nan(cell.format, cell.initial) || std::ranges::any_of(cell.operations, brings_nan)) {
    return {.same = true, .may_overflow = true};
  }
  const ErrorBound bound =
      rules.common_op() == Op::add ? sum_spread(rules, grouping) : product_spread(rules, grouping);
  // A result that saturates can come back into the range, to any value.
  return rules.may_saturate() && bound.may_overflow ? ErrorBound{.may_overflow = true} : bound;
}

bool is_near(const ErrorBound& bound, Format format, Bits value) {
  return is_finite(format, value) && std::isfinite(bound.centre) &&
         std::abs(real_of(format, value) - bound.centre) <= bound.radius;
}

bool is_beyond(const ErrorBound& bound, Format format, Bits value) {
  if (!is_finite(format, value)) return !bound.may_overflow;
  return bound.bounded && !std::isnan(bound.radius) && !is_near(bound, format, value);
}

bool is_neutral(Format format, const Operation& call) {
  const Bits one = static_cast<Bits>(exponent_bias(format)) << facts(format).fraction_bits;
  return is_sum(call.op) ? is_zero(format, call.operand) : call.operand == one;
}

}  // namespace atomcheck::judge
