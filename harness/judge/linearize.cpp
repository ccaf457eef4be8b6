#include "judge/linearize.h"

#include <fmt/format.h>

#include <algorithm>

#include "judge/final_value.h"
#include "judge/old_values.h"
#include "judge/precedence.h"
#include "judge/search.h"
#include "judge/trail.h"

namespace atomcheck::judge {
namespace {

Answer lone_mismatch(const Cell& cell, std::string_view verb, Bits observed, Bits expected) {
  return refuted(fmt::format("{} {} {} {}; expected {}", describe(cell, cell.initial),
                             action_text(cell, cell.operations.front()), verb,
                             describe(cell, observed), describe(cell, expected)),
                 {0}, expected, observed);
}

Answer check_lone_call(const Rules& rules) {
  const Cell& cell = rules.cell();
  const Operation& call = cell.operations.front();
  std::vector<Bits> steps;
  rules.steps(call, rules.initial(), steps);
  if (std::ranges::any_of(steps, [&](Bits step) { return rules.may_end_at(step); })) {
    return {Legality::ok};
  }
  if (!rules.may_store(call, rules.initial(), rules.final())) {
    return lone_mismatch(cell, "stored", cell.final, rules.strict_result(call, rules.initial()));
  }
  return check_lone_return(rules);
}

Answer search_returned(const Rules& rules, const Precedence& precedence) {
  const Legality legality = find_order(rules, precedence);
  if (legality != Legality::illegal) return {legality};
  const Cell& cell = rules.cell();
  return refuted(
      fmt::format("no order in which the {} calls can have run gives the values that "
                  "they returned and takes the cell from {} to {}",
                  cell.operations.size(), describe(cell, cell.initial), describe(cell, cell.final)),
      first_calls(cell));
}

Precedence precedence_under(const Rules& rules) {
  const auto calls = rules.cell().operations;
  return rules.allows(Kind::stale_read) ? Precedence(calls, possible_reads(rules))
                                        : Precedence(calls);
}

Answer contradictory_times(const Cell& cell, const Precedence& precedence) {
  return refuted(fmt::format("{} ended before it, or an earlier call of its thread, began",
                             call_text(cell, precedence.self_preceding)),
                 {precedence.self_preceding});
}

Answer check_old_values(const Rules& rules) {
  const Precedence precedence = precedence_under(rules);
  if (precedence.self_preceding != no_call) return contradictory_times(rules.cell(), precedence);
  Answer answer = follow_trail(rules, precedence);
  return answer.legality == Legality::unknown ? search_returned(rules, precedence) : answer;
}

Answer impossible_new_value(const Cell& cell, std::uint32_t call) {
  const Bits returned = cell.operations[call].returned;
  return refuted(fmt::format("{} returned {}, which it makes of no value that the cell held",
                             call_text(cell, call), describe(cell, returned)),
                 {call}, std::nullopt, returned);
}

Answer check_inferred(const Rules& rules) {
  const std::optional<OldValues> old = infer_old_values(rules, Precedence(rules.cell().operations));
  if (!old) return {};
  if (old->unexplained != no_call) {
    return rules.is_exact() ? impossible_new_value(rules.cell(), old->unexplained) : Answer{};
  }
  Cell cell = rules.cell();
  cell.returns = Returns::old_value;
  cell.operations = old->calls;
  Tolerance strict{.nan = rules.tolerance().nan};
  if (rules.allows(Kind::stale_read)) strict.caveats.insert(Kind::stale_read);

  Answer answer = check_old_values(Rules(cell, strict));
  if (answer.legality != Legality::illegal) return answer;
  if (!old->certain || !rules.is_exact()) return {};
  answer.reason.message.insert(0, "reading each new value as the old one that it implies, ");
  answer.reason.observed.reset();
  return answer;
}

// The new value of an exchange is its operand, which says nothing about the order.
Answer check_returned_operands(const Rules& rules) {
  const Cell& cell = rules.cell();
  for (std::uint32_t call = 0; call < cell.operations.size(); ++call) {
    if (cell.operations[call].returned != cell.operations[call].operand) {
      return impossible_new_value(cell, call);
    }
  }
  const Precedence precedence(cell.operations);
  if (precedence.self_preceding != no_call) return contradictory_times(cell, precedence);
  return check_final_value(rules);
}

Answer check_new_values(const Rules& rules) {
  if (rules.common_op() == Op::exch) return check_returned_operands(rules);
  Answer answer = check_inferred(rules);
  if (answer.legality != Legality::unknown) return answer;
  answer = search_returned(rules, precedence_under(rules));
  // Some of the calls taken for reads may have written.
  return rules.allows(Kind::stale_read) && answer.legality == Legality::ok ? Answer{} : answer;
}

// The calls that swapped found what they expected, which is quick to check for any number of them.
Answer check_successes(const Rules& rules) {
  std::vector<std::uint32_t> indices;
  std::vector<Operation> swaps;
  for (std::uint32_t index = 0; index < rules.cell().operations.size(); ++index) {
    const Operation& call = rules.cell().operations[index];
    if (call.returned == 0) continue;
    indices.push_back(index);
    swaps.emplace_back(call).returned = call.expected;
  }
  Cell cell = rules.cell();
  cell.returns = Returns::old_value;
  cell.operations = swaps;
  Answer answer = swaps.empty() ? Answer{} : check_old_values(Rules(cell, rules.tolerance()));
  if (answer.legality != Legality::illegal) return search_returned(rules, precedence_under(rules));
  answer.reason.message.insert(0, "taking each success for a return of the expected value, ");
  for (std::uint32_t& call : answer.reason.calls) call = indices[call];
  return answer;
}

Answer check_many_calls(const Rules& rules) {
  switch (rules.cell().returns) {
    case Returns::old_value: return check_old_values(rules);
    case Returns::new_value: return check_new_values(rules);
    case Returns::none: return check_final_value(rules);
    case Returns::success: return check_successes(rules);
  }
  return {};
}

}  // namespace

Answer linearize(const Rules& rules) {
  if (rules.cell().operations.size() == 1) return check_lone_call(rules);
  Answer answer = check_many_calls(rules);
  const bool partial = rules.tolerance().ulp > max_enumerated_ulp;
  return partial && answer.legality == Legality::illegal ? Answer{} : answer;
}

Answer check_lone_return(const Rules& rules) {
  const Cell& cell = rules.cell();
  const Operation& call = cell.operations.front();
  if (cell.returns == Returns::success) {
    const bool swaps = success_of(call, rules.initial()) != 0;
    if ((call.returned != 0) == swaps) return {Legality::ok};
    return refuted(fmt::format("{} {} returned {}; expected {}", describe(cell, cell.initial),
                               action_text(cell, call), !swaps, swaps),
                   {0});
  }
  const Bits right = cell.returns == Returns::old_value ? cell.initial : cell.final;
  if (cell.returns == Returns::none || rules.may_return(call, rules.canonical(right))) {
    return {Legality::ok};
  }
  return lone_mismatch(cell, "returned", call.returned, right);
}

std::vector<bool> possible_reads(const Rules& rules) {
  std::vector<bool> reads;
  std::vector<Bits> results;
  for (const Operation& call : rules.cell().operations) {
    if (rules.cell().returns == Returns::success) {
      reads.push_back(call.returned == 0);
      continue;
    }
    const auto leaves = [&](Bits held) {
      rules.results(call, held, results);
      return std::ranges::find(results, held) != results.end();
    };
    // A write that was skipped must have been needless later too. A cas tells its caller instead.
    reads.push_back(leaves(rules.canonical(call.returned)) &&
                    (call.op == Op::cas || leaves(rules.final())));
  }
  return reads;
}

}  // namespace atomcheck::judge
