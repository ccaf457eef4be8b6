#include "judge/regrouping.h"

#include <algorithm>
#include <set>

namespace atomcheck::judge {
namespace {

constexpr std::size_t max_regrouped_calls = 5;

// Partial sums start from +0, so a sum that is zero may have either sign.
bool matches_final(const Rules& rules, Bits value) {
  const Format format = rules.cell().format;
  const bool any_sign = rules.common_op() == Op::add || rules.equates_zeros();
  return value == rules.final() ||
         (any_sign && is_zero(format, value) && is_zero(format, rules.final()));
}

// Builds up what each subset of the terms can come to. Bit 0 of a subset is the cell.
bool some_regrouping_matches(const Rules& rules) {
  const Cell& cell = rules.cell();
  std::vector<std::set<Bits>> values(std::size_t{2} << cell.operations.size());
  values[1] = {rules.initial()};
  for (std::size_t index = 0; index < cell.operations.size(); ++index) {
    const Operation& call = cell.operations[index];
    values[2 << index] = {call.op == Op::sub ? call.operand ^ sign_bit(cell.format) : call.operand};
  }
  std::vector<Bits> results;
  for (std::size_t whole = 3; whole < values.size(); ++whole) {
    const bool joins_divisors = rules.common_op() == Op::div && whole % 2 == 0;
    const Op op = joins_divisors ? Op::mul : *rules.common_op();
    const std::size_t others = whole & (whole - 1);  // the lowest term stays on the left
    for (std::size_t part = others; part != 0; part = (part - 1) & others) {
      for (const Bits left : values[whole ^ part]) {
        for (const Bits right : values[part]) {
          rules.results({.op = op, .operand = right}, left, results);
          values[whole].insert(results.begin(), results.end());
        }
      }
    }
  }
  return std::ranges::any_of(values.back(),
                             [&](Bits value) { return matches_final(rules, value); });
}

}  // namespace

Legality check_regroupings(const Rules& rules, const ErrorBound& orders, Bits in_order) {
  const Cell& cell = rules.cell();
  const Format format = cell.format;
  if (orders.same && matches_final(rules, in_order)) return Legality::ok;

  // Scaling by powers of two goes wrong only all the way, to 0, Inf or NaN.
  const bool ordinary = is_finite(format, cell.final) && !is_zero(format, cell.final);
  const ErrorBound bound = error_bound_of(rules, Grouping::any_regrouping);
  if (bound.same || (orders.same && orders.only_scales && ordinary) ||
      is_beyond(bound, format, cell.final)) {
    return Legality::illegal;
  }

  const auto rounds = [&](const Operation& call) { return !is_neutral(format, call); };
  const bool lone = std::ranges::count_if(cell.operations, rounds) <= 1;
  const bool few = cell.operations.size() <= max_regrouped_calls && rules.tolerance().ulp == 0;
  const bool near = !lone && is_near(bound, format, cell.final);
  if ((near && bound.informative) || (few && some_regrouping_matches(rules))) {
    // The caveat promises the exact result here, though a regrouping really can miss it.
    return orders.same ? Legality::unknown : Legality::ok;
  }
  // Divisors can also be combined as reciprocals, which leave the range at other points.
  const bool exhausted = few && !near && (lone || rules.common_op() != Op::div);
  return exhausted ? Legality::illegal : Legality::unknown;
}

}  // namespace atomcheck::judge
