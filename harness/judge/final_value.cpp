#include "judge/final_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "judge/error_bound.h"
#include "judge/numbered_values.h"
#include "judge/precedence.h"
#include "judge/regrouping.h"
#include "judge/search.h"
#include "support/hash.h"

namespace atomcheck::judge {
namespace {

Legality legal_if(bool holds) {
  return holds ? Legality::ok : Legality::illegal;
}

Legality by_search(const Rules& rules) {
  return find_order(rules, Precedence(rules.cell().operations));
}

Legality by_last_exchange(const Cell& cell) {
  const Precedence precedence(cell.operations);
  const std::uint64_t latest_start = std::ranges::max(precedence.start);
  for (std::size_t call = 0; call < cell.operations.size(); ++call) {
    const bool may_be_last = !precedence.followed[call] && precedence.end[call] >= latest_start;
    if (may_be_last && cell.operations[call].operand == cell.final) return Legality::ok;
  }
  return Legality::illegal;
}

// Once a chain of swaps shows the cell two values, every other cas can be made to miss.
bool has_chain_of_swaps(const Cell& cell) {
  std::multimap<Bits, Bits> swaps;
  for (const Operation& call : cell.operations) {
    if (call.expected != call.operand) swaps.emplace(call.expected, call.operand);
  }
  if (!swaps.contains(cell.initial)) return cell.final == cell.initial;
  for (std::vector<Bits> reached{cell.initial}; !reached.empty();) {
    const auto [first, last] = swaps.equal_range(reached.back());
    reached.pop_back();
    for (auto swap = first; swap != last; ++swap) {
      if (swap->second == cell.final) return true;
      reached.push_back(swap->second);
    }
    swaps.erase(first, last);
  }
  return false;
}

Legality by_swaps(const Rules& rules) {
  if (!has_chain_of_swaps(rules.cell())) return Legality::illegal;
  const Precedence precedence(rules.cell().operations);
  return precedence.binds ? find_order(rules, precedence) : Legality::ok;
}

Legality by_extremum(const Rules& rules) {
  const Cell& cell = rules.cell();
  const Bits extremum = fold(rules);
  if (extremum == rules.final()) return Legality::ok;
  const auto is_tiny = [&](Bits value) {
    return magnitude(cell.format, value) < smallest_normal(cell.format);
  };
  const auto brings_nan = [&](const Operation& call) { return is_nan(cell.format, call.operand); };
  const bool meets_nan =
      is_nan(cell.format, cell.initial) || std::ranges::any_of(cell.operations, brings_nan);
  const bool excusable = (rules.allows(Kind::nan_order) && meets_nan) ||
                         (rules.may_saturate() && !is_finite(cell.format, extremum)) ||
                         (!rules.is_exact() && is_tiny(extremum) && is_tiny(cell.final));
  return excusable ? by_search(rules) : Legality::illegal;
}

Legality by_float_orders(const Rules& rules, const ErrorBound& bound) {
  const Cell& cell = rules.cell();
  if (bound.same) {
    const Bits result = fold(rules);
    const bool zeros = is_zero(cell.format, result) && is_zero(cell.format, cell.final);
    if (result == rules.final() || !zeros || !rules.equates_zeros()) {
      return legal_if(result == rules.final());
    }
  } else if (is_beyond(bound, cell.format, cell.final)) {
    return Legality::illegal;
  }
  return by_search(rules);
}

// A collective is mostly neutral operands, and one of each does all that many could.
std::vector<Operation> without_repeated_neutrals(const Rules& rules) {
  std::vector<Operation> calls;
  std::set<std::pair<Op, Bits>> neutrals;
  for (const Operation& call : rules.cell().operations) {
    const bool neutral = rules.tolerance().ulp == 0 && is_neutral(rules.cell().format, call);
    if (!neutral || neutrals.emplace(call.op, call.operand).second) calls.push_back(call);
  }
  return calls;
}

Legality by_float_arithmetic(const Rules& all) {
  const std::vector<Operation> calls = without_repeated_neutrals(all);
  Cell cell = all.cell();
  cell.operations = calls;
  const Rules rules(cell, all.tolerance());
  const ErrorBound orders = error_bound_of(rules, Grouping::any_order);
  const Legality ordered = by_float_orders(rules, orders);
  if (ordered == Legality::ok || !rules.allows(Kind::reassociates)) return ordered;
  return check_regroupings(rules, orders, fold(rules));
}

// For a reference that commuted on every sample: whether it also does on these very calls, in the
// reverse order and in some shuffled ones.
bool seems_order_independent(const Rules& rules) {
  constexpr std::uint64_t shuffles = 24;
  const Cell& cell = rules.cell();
  if (cell.numbered == nullptr || !rules.is_exact()) return false;
  if (!algebra_of(cell.numbered->semantics()).commutes) return false;

  const Bits in_order = fold(rules);
  std::vector<Operation> calls(cell.operations.rbegin(), cell.operations.rend());
  for (std::uint64_t shuffle = 0; shuffle <= shuffles; ++shuffle) {
    Bits value = rules.initial();
    for (const Operation& call : calls) value = rules.strict_result(call, value);
    if (value != in_order) return false;
    for (std::size_t left = calls.size(); left > 1; --left) {
      std::swap(calls[left - 1], calls[mix(shuffle, left) % left]);
    }
  }
  return true;
}

Legality legality_of_final(const Rules& rules) {
  const std::optional<Op> op = rules.common_op();
  if (!op) return by_search(rules);
  if (op == Op::exch) return by_last_exchange(rules.cell());
  if (op == Op::cas) return by_swaps(rules);
  if (rules.is_float_arithmetic()) return by_float_arithmetic(rules);
  if (rules.computes_floats()) return is_min_or_max(*op) ? by_extremum(rules) : by_search(rules);
  if (is_order_independent(rules)) return legal_if(fold(rules) == rules.final());

  const Legality legality = by_search(rules);
  const bool refuted = legality == Legality::unknown && seems_order_independent(rules);
  return refuted ? legal_if(fold(rules) == rules.final()) : legality;
}

}  // namespace

Bits fold(const Rules& rules) {
  Bits value = rules.initial();
  for (const Operation& call : rules.cell().operations) value = rules.strict_result(call, value);
  return value;
}

bool is_order_independent(const Rules& rules) {
  if (rules.is_float_arithmetic()) return error_bound_of(rules, Grouping::any_order).same;
  const std::optional<Op> op = rules.common_op();
  if (!op || moves_bits(*op)) return false;
  if (rules.computes_floats()) return is_min_or_max(*op);
  if (!rules.is_exact()) return false;
  const auto calls = rules.cell().operations;
  const auto is_alike = [&](const Operation& call) { return call.operand == calls[0].operand; };
  return facts(*op).algebra.commutes || std::ranges::all_of(calls, is_alike);
}

Answer check_final_value(const Rules& rules) {
  const Legality legality = legality_of_final(rules);
  if (legality != Legality::illegal) return {legality};

  const Cell& cell = rules.cell();
  const std::string outcome =
      fmt::format("{} calls took the cell from {} to {}", cell.operations.size(),
                  describe(cell, cell.initial), describe(cell, cell.final));
  if (!is_order_independent(rules)) {
    return refuted(outcome + ", which no order of them does", first_calls(cell), std::nullopt,
                   cell.final);
  }
  const Bits expected = fold(rules);
  return refuted(fmt::format("{}; expected {}", outcome, describe(cell, expected)),
                 first_calls(cell), expected, cell.final);
}

}  // namespace atomcheck::judge
