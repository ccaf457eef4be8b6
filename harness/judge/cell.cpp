#include "judge/cell.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "judge/caveats.h"
#include "judge/error_bound.h"
#include "judge/final_value.h"
#include "judge/linearize.h"
#include "judge/sensitivity.h"
#include "oracle/oracle.h"

namespace atomcheck::judge {
namespace {

// No caveat has any say over such a value.
bool is_ordinary(Format format, Bits value) {
  return !is_float(format) ||
         (is_finite(format, value) && magnitude(format, value) >= smallest_normal(format));
}

// Most cells have one call, which did just what it should. That takes no memory to see.
bool is_plainly_right(const Cell& cell, const Tolerance& tolerance) {
  if (cell.operations.size() != 1 || tolerance.ulp > 0 || cell.numbered != nullptr) return false;
  const Operation& call = cell.operations.front();
  if (!is_ordinary(cell.format, call.operand) || !is_ordinary(cell.format, cell.final))
    return false;
  const Bits right = cell.returns == Returns::success     ? success_of(call, cell.initial)
                     : cell.returns == Returns::old_value ? cell.initial
                                                          : cell.final;
  return (cell.returns == Returns::none || call.returned == right) &&
         oracle::is_defined(cell.format, call.op, cell.initial, call.operand) &&
         cell.final == oracle::apply(cell.format, call.op, cell.initial, call.operand,
                                     call.expected, tolerance.nan);
}

// Among divisions alone, the cell can hold MIN only if it starts there.
bool may_divide_badly(const Rules& rules) {
  const Cell& cell = rules.cell();
  if (cell.numbered != nullptr) return false;  // it notes such calls itself
  if (is_float(cell.format) || rules.common_op().value_or(Op::div) != Op::div) return false;
  const Bits worst = rules.common_op() ? cell.initial : sign_bit(cell.format);
  return std::ranges::any_of(cell.operations, [&](const Operation& call) {
    const bool known = !rules.common_op() && cell.returns == Returns::old_value;
    return !oracle::is_defined(cell.format, call.op, known ? call.returned : worst, call.operand);
  });
}

// Arithmetic makes NaNs one class, while exch and cas tell them apart. Both hold if those see
// only one NaN.
bool mixes_views_of_nan(const Rules& rules) {
  if (rules.common_op() || !rules.computes_floats()) return false;
  const Cell& cell = rules.cell();
  std::set<Bits> nans;
  const auto note = [&](std::initializer_list<Bits> values) {
    for (const Bits value : values) {
      if (is_nan(cell.format, value)) nans.insert(value);
    }
  };
  bool moves = false;
  for (const Operation& call : cell.operations) {
    if (moves_bits(call.op)) note({call.operand, call.expected, call.returned});
    moves = moves || moves_bits(call.op);
  }
  note({cell.initial, cell.final});
  return moves && nans.size() > (cell.returns == Returns::old_value ? 1 : 0);
}

bool may_leave_finite_range(const Rules& rules) {
  const Cell& cell = rules.cell();
  if (!rules.computes_floats()) return false;
  const auto finite = [&](const Operation& call) { return is_finite(cell.format, call.operand); };
  if (!is_finite(cell.format, cell.initial) || !std::ranges::all_of(cell.operations, finite)) {
    return true;
  }
  if (cell.operations.size() == 1) return !is_finite(cell.format, fold(rules));
  if (!rules.is_float_arithmetic()) return !rules.common_op() || !is_min_or_max(*rules.common_op());
  return error_bound_of(rules, Grouping::any_regrouping).may_overflow;
}

// Whether a final value that no order gives would show a lost update. Float arithmetic that
// returns values could also have got there by regrouping, which loses nothing.
bool final_value_shows_loss(const Rules& rules) {
  const Cell& cell = rules.cell();
  if (rules.tolerance().solo || cell.operations.size() == 1 || !rules.computes_floats())
    return true;
  if (!rules.is_float_arithmetic()) return rules.common_op().has_value();
  if (is_zero(cell.format, cell.final) && is_zero(cell.format, fold(rules))) return false;
  const bool sum = rules.common_op() == Op::add;
  return error_bound_of(rules, sum ? Grouping::any_regrouping : Grouping::any_order).same;
}

bool stale_reads_may_move_final(const Rules& rules) {
  const Rules relevant = rules.under(relevant_caveats(rules));
  const bool settled =
      is_order_independent(relevant) && (relevant.is_exact() || relevant.is_float_arithmetic());
  return relevant.allows(Kind::stale_read) && !settled;
}

// For a lone call that stored the wrong value. As its new value, the right one will do too.
void add_wrong_return(const Rules& rules, Decision& decision) {
  const Cell& cell = rules.cell();
  if (cell.returns == Returns::new_value &&
      rules.may_return(cell.operations.front(), fold(rules))) {
    return;
  }
  Answer returned = check_lone_return(rules);
  returned.reason.kind = Kind::wrong_return;
  if (returned.legality == Legality::illegal) decision.violations.push_back(returned.reason);
}

Decision as_fault(Decision decision, Kind kind) {
  if (decision.legality == Legality::illegal) decision.violations.front().kind = kind;
  return decision;
}

// Takes a decision that is not ok, and blames the final value or else the returned ones.
Decision choose_fault(const Rules& rules, Decision whole) {
  const Tolerance& tolerance = rules.tolerance();
  const Kind value_fault = tolerance.solo ? Kind::wrong_value : Kind::lost_update;
  const Kind return_fault = tolerance.solo ? Kind::wrong_return : Kind::not_linearizable;
  const Cell& cell = rules.cell();
  if (cell.returns == Returns::none) return as_fault(std::move(whole), value_fault);

  whole = as_fault(std::move(whole), return_fault);
  const bool uncertain = whole.legality == Legality::unknown && stale_reads_may_move_final(rules);
  if (uncertain || !final_value_shows_loss(rules)) return whole;

  Cell without_returns = cell;
  without_returns.returns = Returns::none;
  Tolerance in_order = tolerance;
  in_order.caveats.erase(Kind::reassociates);
  Decision value = as_fault(with_fewest_caveats(Rules(without_returns, in_order)), value_fault);
  if (value.legality != Legality::illegal) {
    // A wrong return must not keep the value's caveats from being learnt.
    if (tolerance.solo) std::ranges::move(value.violations, std::back_inserter(whole.violations));
    return whole;
  }
  if (tolerance.solo && cell.operations.size() == 1) add_wrong_return(rules, value);
  return value;
}

// Neither NaN rule can end at a number other than the most extreme one.
void add_value_lost_to_nan(const Rules& rules, Decision& decision) {
  const Cell& cell = rules.cell();
  const auto nan_order = std::ranges::find(decision.violations, Kind::nan_order, &Violation::kind);
  if (nan_order == decision.violations.end() || !rules.common_op() ||
      is_nan(cell.format, cell.final)) {
    return;
  }
  const Bits extreme = fold(Rules(cell, {.nan = NanRule::ignore}));
  const auto is_tiny = [&](Bits value) {
    return magnitude(cell.format, value) < smallest_normal(cell.format);
  };
  if (extreme == cell.final || (is_tiny(extreme) && is_tiny(cell.final))) return;
  decision.violations.push_back(
      {.kind = Kind::nan_loses_value,
       .message = fmt::format("the value {} is lost: a NaN replaces it, and the cell ends at {}",
                              describe(cell, extreme), describe(cell, cell.final)),
       .expected = extreme,
       .observed = cell.final,
       .calls = first_calls(cell)});
}

Decision decide_whole(const Cell& cell, const Tolerance& tolerance) {
  if (is_plainly_right(cell, tolerance))
    return {.sensitive = cell.final != cell.initial && is_finite(cell.format, cell.initial)};
  const Rules rules(cell, tolerance);
  if (may_divide_badly(rules) || mixes_views_of_nan(rules)) return {Legality::unknown};

  Decision decision = with_fewest_caveats(rules);
  const bool clean = decision.legality == Legality::ok && decision.violations.empty();
  if (!clean && tolerance.finite_values && may_leave_finite_range(rules))
    return {Legality::unknown};
  if (decision.legality != Legality::ok) return choose_fault(rules, std::move(decision));
  decision.sensitive = is_sensitive(rules);
  add_value_lost_to_nan(rules, decision);
  return decision;
}

Decision decide_lanes(const Cell& cell, const Tolerance& tolerance) {
  const Format half = lane_format(cell.format);
  Decision all{.sensitive = true};
  for (unsigned lane = 0; lane < lanes_of(cell.format); ++lane) {
    const unsigned shift = lane * width_of(half);
    const auto part = [shift, mask = mask_of(half)](Bits value) { return value >> shift & mask; };
    std::vector<Operation> calls(cell.operations.begin(), cell.operations.end());
    for (Operation& call : calls) {
      call.operand = part(call.operand);
      call.returned = part(call.returned);
    }
    Decision one =
        decide_whole({half, cell.returns, part(cell.initial), part(cell.final), calls}, tolerance);
    add_lane(all, std::move(one), lane * bytes_of(half));
  }
  return all;
}

Decision decide_untouched(const Cell& cell) {
  if (cell.final == cell.initial) return {};
  const Answer answer =
      refuted(fmt::format("the cell went from {} to {} without any call",
                          describe(cell, cell.initial), describe(cell, cell.final)),
              {}, cell.initial, cell.final);
  return as_fault({answer.legality, {answer.reason}}, Kind::lost_update);
}

}  // namespace

void add_lane(Decision& vector, Decision lane, unsigned offset) {
  if (vector.legality != Legality::illegal && lane.legality != Legality::ok) {
    vector.legality = lane.legality;
  }
  vector.sensitive = vector.sensitive && lane.sensitive;
  for (Violation& violation : lane.violations) {
    violation.offset = offset;
    vector.violations.push_back(std::move(violation));
  }
}

Decision decide(const Cell& cell, const Tolerance& tolerance) {
  if (cell.operations.empty()) return decide_untouched(cell);
  if (lanes_of(cell.format) == 1) return decide_whole(cell, tolerance);

  const auto swaps =
      static_cast<std::size_t>(std::ranges::count(cell.operations, Op::cas, &Operation::op));
  if (swaps == 0) return decide_lanes(cell, tolerance);
  // A cas ties the lanes together, but any other op is still atomic only lane by lane.
  Decision decision = decide_whole(cell, tolerance);
  const bool certain = swaps == cell.operations.size() || decision.legality == Legality::ok;
  return certain ? decision : Decision{Legality::unknown};
}

}  // namespace atomcheck::judge
