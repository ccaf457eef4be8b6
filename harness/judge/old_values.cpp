#include "judge/old_values.h"

#include <algorithm>

#include "judge/sorting.h"
#include "oracle/oracle.h"
#include "oracle/scaled.h"

namespace atomcheck::judge {
namespace {

// Newton's iteration doubles the right bits each round, and an odd number starts with three.
Bits inverse_of_odd(Bits odd) {
  Bits inverse = odd;
  for (int round = 0; round < 5; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

std::optional<Bits> undo(const Rules& rules, const Operation& call) {
  const Format format = rules.cell().format;
  if (is_float(format) || (format == Format::boolean && is_arithmetic(call.op)))
    return std::nullopt;
  if (const std::optional<Op> inverse = facts(call.op).undone_by) {
    return rules.strict_result({.op = *inverse, .operand = call.operand}, call.returned);
  }
  const bool is_odd_factor = call.op == Op::mul && call.operand % 2 == 1;
  if (!is_odd_factor || rules.cell().numbered != nullptr) return std::nullopt;
  return call.returned * inverse_of_odd(call.operand) & mask_of(format);
}

std::optional<OldValues> undo_all(const Rules& rules) {
  OldValues old;
  for (const Operation& call : rules.cell().operations) {
    const std::optional<Bits> found = undo(rules, call);
    if (!found) return std::nullopt;
    old.calls.emplace_back(call).returned = *found;
  }
  return old;
}

// Under these ops the cell only ever moves one way.
bool is_one_way(Format format, Op op) {
  return is_min_or_max(op) || op == Op::bit_and || op == Op::bit_or ||
         (format == Format::boolean && is_arithmetic(op));
}

// Distinct for distinct values. Grows as a one-way cell moves on, and otherwise with the value.
Bits progress_of(const Rules& rules, Bits value) {
  const Format format = rules.cell().format;
  const Op op = *rules.common_op();
  if (op == Op::cas || op == Op::bit_or) return value;
  if (is_nan(format, value)) return rules.tolerance().nan == NanRule::ignore ? 0 : ~Bits{0};
  if (op == Op::bit_and || (op == Op::mul && format == Format::boolean)) return ~value;
  const Bits rank = oracle::rank_of(format, value);
  return op == Op::min ? ~rank : rank;
}

// Whether the result is never NaN for a number, and moves one way as the old value grows.
bool is_monotonic(Format format, const Operation& call) {
  return is_finite(format, call.operand) && !is_nan(format, call.returned) &&
         (is_sum(call.op) || !is_zero(format, call.operand));
}

class Matcher {
 public:
  Matcher(const Rules& rules, const Precedence& precedence)
      : rules_(rules),
        precedence_(precedence),
        calls_(rules.cell().operations),
        one_way_(is_one_way(rules.cell().format, *rules.common_op())),
        old_{.calls = {calls_.begin(), calls_.end()}} {}

  OldValues run() {
    std::vector<Bits> progress;
    for (const Operation& call : calls_) progress.push_back(progress_of(rules_, call.returned));
    const std::vector<std::uint32_t> order = indices_by(progress);

    for (const std::uint32_t call : order) held_.push_back(new_value(call));
    held_.insert(place_of(rules_.initial()), rules_.initial());
    held_.erase(std::unique(held_.begin(), held_.end()), held_.end());
    if (rules_.is_float_arithmetic()) std::erase(held_, quiet_nan(rules_.cell().format));

    for (auto first = order.begin(); first != order.end();) {
      const auto last = std::find_if(first, order.end(), [&](std::uint32_t call) {
        return progress[call] != progress[*first];
      });
      match({first, last});
      first = last;
    }
    return std::move(old_);
  }

 private:
  using Place = std::vector<Bits>::const_iterator;

  Bits new_value(std::uint32_t call) const { return rules_.canonical(calls_[call].returned); }

  Place place_of(Bits value) const {
    const auto progress = [&](Bits held) { return progress_of(rules_, held); };
    return std::ranges::lower_bound(held_, progress(value), {}, progress);
  }

  // The first held value from which float arithmetic gets as far as the call's new value.
  Place first_preimage(const Operation& call) const {
    const Format format = rules_.cell().format;
    const bool falls = !is_sum(call.op) && (call.operand & sign_bit(format)) != 0;
    const Bits goal = oracle::rank_of(format, call.returned);
    return std::ranges::partition_point(held_, [&](Bits held) {
      const Bits rank = oracle::rank_of(format, rules_.strict_result(call, held));
      return falls ? rank > goal : rank < goal;
    });
  }

  // Another value that the call turns into its new one.
  std::optional<Bits> source_of(std::uint32_t index) {
    const Operation& call = calls_[index];
    const Bits value = new_value(index);
    const auto leads_here = [&](Bits old) { return rules_.strict_result(call, old) == value; };
    if (call.op == Op::cas) {
      if (call.expected != value && leads_here(call.expected)) return call.expected;
      return std::nullopt;
    }
    if (one_way_) {
      const auto place = place_of(value);
      if (place != held_.begin() && leads_here(place[-1])) return place[-1];
      return std::nullopt;
    }
    std::optional<Bits> source;
    for (auto place = first_preimage(call); place != held_.end() && leads_here(*place); ++place) {
      if (*place == value) continue;
      if (source) {
        old_.certain = false;
        break;
      }
      source = *place;
    }
    return source;
  }

  // Takes the calls that returned one value. Those that cannot have kept it brought it about; if
  // there are none, one that may go first did.
  void match(std::span<const std::uint32_t> group) {
    const Bits value = new_value(group.front());
    std::uint64_t earliest_end = Operation{}.end;
    for (const std::uint32_t call : group)
      earliest_end = std::min(earliest_end, precedence_.end[call]);
    const auto may_lead = [&](std::uint32_t call) {
      const std::uint32_t previous = precedence_.previous[call];
      return precedence_.start[call] <= earliest_end &&
             (previous == no_call || new_value(previous) != value);
    };

    bool reached = value == rules_.initial();
    std::vector<std::uint32_t> undetermined;
    for (const std::uint32_t call : group) {
      const std::optional<Bits> source = source_of(call);
      if (rules_.strict_result(calls_[call], value) == value) {
        if (source) undetermined.push_back(call);
      } else if (source) {
        old_.calls[call].returned = *source;
        reached = true;
      } else {
        old_.unexplained = call;
      }
    }
    // On a one-way cell, any call that may go first is as good as another.
    const bool choice_matters = !one_way_ || rules_.allows(Kind::stale_read);
    if (choice_matters && undetermined.size() > (reached ? 0 : 1)) old_.certain = false;
    if (reached || undetermined.empty()) return;
    const auto leader = std::ranges::find_if(undetermined, may_lead);
    const std::uint32_t chosen = leader == undetermined.end() ? undetermined.front() : *leader;
    old_.calls[chosen].returned = *source_of(chosen);
  }

  const Rules& rules_;
  const Precedence& precedence_;
  std::span<const Operation> calls_;
  bool one_way_;
  OldValues old_;
  std::vector<Bits> held_;  // in order of progress
};

}  // namespace

std::optional<OldValues> infer_old_values(const Rules& rules, const Precedence& precedence) {
  const Cell& cell = rules.cell();
  if (auto undone = undo_all(rules)) return undone;
  if (!rules.common_op()) return std::nullopt;
  if (cell.numbered != nullptr && rules.common_op() != Op::cas) return std::nullopt;
  const auto monotonic = [&](const Operation& call) { return is_monotonic(cell.format, call); };
  const bool matchable =
      rules.common_op() == Op::cas || is_one_way(cell.format, *rules.common_op()) ||
      (rules.is_float_arithmetic() && std::ranges::all_of(cell.operations, monotonic));
  if (!matchable) return std::nullopt;
  return Matcher(rules, precedence).run();
}

}  // namespace atomcheck::judge
