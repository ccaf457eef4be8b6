#include "judge/judge.h"

#include <algorithm>
#include <optional>

#include "judge/cell.h"
#include "judge/chains.h"
#include "judge/compound_cell.h"
#include "judge/neighbours.h"

namespace atomcheck::judge {
namespace {

constexpr std::size_t fewest_chained_calls = 4096;

// An assert is how a scenario is judged. In an atomic it is one more way to trap.
std::optional<Kind> fault_of(Ending ending, const Case& input) {
  switch (ending) {
    case Ending::assertion: return is_scenario(input) ? Kind::assertion : Kind::trap;
    case Ending::out_of_bounds: return Kind::out_of_bounds;
    case Ending::misaligned: return Kind::misaligned;
    case Ending::trap: return Kind::trap;
    case Ending::hang: return Kind::hang;
    case Ending::completed:
    case Ending::inconclusive: break;
  }
  return std::nullopt;
}

class CaseJudge {
 public:
  CaseJudge(const Semantics& semantics, const Policy& policy, const Case& input,
            const History& history)
      : semantics_(semantics),
        input_(input),
        history_(history),
        elements_(input),
        neighbours_(semantics.format, policy.caveats, input, history, judgement_.violations),
        tolerance_{policy.caveats, semantics.nan.value_or(policy.nan), semantics.ulp,
                   semantics.finite_values, is_solo(input, semantics.collective)} {
    if (semantics.nan) tolerance_.caveats.erase(Kind::nan_order);
  }

  Judgement run() {
    if (const std::optional<Kind> fault = fault_of(history_.ending, input_)) {
      judgement_.violations.push_back({.kind = *fault, .message = history_.detail});
    }
    std::ranges::copy(history_.violations, std::back_inserter(judgement_.violations));
    neighbours_.check_overruns();
    judgement_.undecided = history_.ending == Ending::inconclusive;
    if (history_.ending == Ending::completed) {
      judge_allocation();
      neighbours_.check_guards();
    }
    return std::move(judgement_);
  }

 private:
  void judge_allocation() {
    judgement_.sensitive = true;
    std::vector<Clearance> chains;
    if (input_.calls.size() >= fewest_chained_calls)
      chains = follow_chains(semantics_, tolerance_.nan, input_, elements_, history_);
    std::uint32_t untouched_from = 0;
    for (std::uint32_t element = 0; element < input_.count; ++element) {
      const auto calls = elements_.on(element);
      if (calls.empty()) continue;
      const std::uint32_t offset = offset_of(input_, semantics_.format, element);
      neighbours_.check_untouched(untouched_from, offset);
      untouched_from = offset + bytes_of(semantics_.format);
      if (!chains.empty() && chains[element] != Clearance::unknown) {
        judgement_.sensitive &= chains[element] == Clearance::legal_and_sensitive;
      } else if (is_target(element)) {
        judge_target(element);
      } else {
        neighbours_.check_bystander(calls);
      }
    }
    neighbours_.check_untouched(untouched_from, static_cast<std::uint32_t>(input_.initial.size()));
  }

  bool is_target(std::uint32_t element) const {
    if (element >= input_.count) return false;
    const auto calls = elements_.on(element);
    return !calls.empty() && input_.calls[calls.front()].role == Role::subject;
  }

  // Only floats can be canonicalised, and only those of 16 bits share a word.
  bool shares_word_with_target(std::uint32_t element) const {
    const bool low_half = offset_of(input_, semantics_.format, element) % 4 == 0;
    return bytes_of(semantics_.format) == 2 && is_target(low_half ? element + 1 : element - 1);
  }

  Operation operation_of(std::uint32_t index) const {
    const Call& call = input_.calls[index];
    const CallRecord& seen = history_.records[index];
    Operation operation{.thread = call.thread,
                        .op = semantics_.op,
                        .commit = seen.commit,
                        .operand = static_cast<Bits>(call.operand),
                        .expected = static_cast<Bits>(call.expected),
                        .returned = static_cast<Bits>(seen.returned) & mask_};
    if (input_.timed) {
      operation.start = seen.start;
      operation.end = seen.end;
    }
    return operation;
  }

  Decision decide_target(std::span<const std::uint32_t> calls, CellBits initial, CellBits final,
                         const Tolerance& tolerance) {
    if (is_plain_) {
      operations_.clear();
      operations_.reserve(calls.size());
      for (const std::uint32_t call : calls) operations_.push_back(operation_of(call));
      return decide({semantics_.format, semantics_.returns, static_cast<Bits>(initial),
                     static_cast<Bits>(final), operations_},
                    tolerance);
    }
    CompoundCell cell{initial, final};
    for (const std::uint32_t call : calls) {
      cell.operations.push_back({operation_of(call), input_.calls[call].operand,
                                 input_.calls[call].expected, history_.records[call].returned});
    }
    return decide_compound(semantics_, cell, tolerance);
  }

  void judge_target(std::uint32_t element) {
    const auto calls = elements_.on(element);
    const Format format = semantics_.format;
    const std::uint32_t offset = offset_of(input_, format, element);
    Tolerance tolerance = tolerance_;
    if (!shares_word_with_target(element)) tolerance.caveats.erase(Kind::neighbour_canonicalised);
    Decision decision = decide_target(calls, load(input_.initial, offset, format),
                                      load(history_.final, offset, format), tolerance);

    judgement_.undecided = judgement_.undecided || decision.legality == Legality::unknown;
    judgement_.sensitive = judgement_.sensitive && decision.sensitive;
    for (Violation& violation : decision.violations) {
      violation.offset += offset;
      for (std::uint32_t& call : violation.calls) call = calls[call];
      record(judgement_.violations, std::move(violation));
    }
  }

  const Semantics& semantics_;
  const Case& input_;
  const History& history_;
  const bool is_plain_ = !is_compound(semantics_);
  const Bits mask_ = mask_of(semantics_.format);
  Judgement judgement_;
  CallsByElement elements_;
  NeighbourChecker neighbours_;
  Tolerance tolerance_;
  std::vector<Operation> operations_;
};

struct Fit {
  Policy policy;
  std::size_t departures = 0;  // the cases that break its NaN rule
};

Fit fit(const Semantics& semantics, NanRule rule, std::span<const Observation> solos) {
  Fit result{{.nan = rule}};
  for (const Observation& solo : solos) {
    const Judgement judgement = judge(semantics, {all_caveats, rule}, *solo.input, *solo.history);
    for (const Violation& violation : judgement.violations) {
      if (is_caveat(violation.kind)) result.policy.caveats.insert(violation.kind);
      if (violation.kind == Kind::nan_order) ++result.departures;
    }
  }
  return result;
}

}  // namespace

Judgement judge(const Semantics& semantics, const Policy& policy, const Case& input,
                const History& history) {
  return CaseJudge(semantics, policy, input, history).run();
}

Policy learn(const Semantics& semantics, std::span<const Observation> solos) {
  const Fit first = fit(semantics, first_nan_rule(semantics), solos);
  if (first.departures == 0) return first.policy;
  const Fit second = fit(semantics, NanRule::propagate, solos);
  return second.departures < first.departures ? second.policy : first.policy;
}

}  // namespace atomcheck::judge
