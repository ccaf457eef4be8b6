#include "judge/chains.h"

#include <algorithm>
#include <bit>

#include "judge/precedence.h"
#include "oracle/oracle.h"

namespace atomcheck::judge {
namespace {

// Follows one cell after the other, in tables that are small enough to stay in the cache.
class ChainFollower {
 public:
  ChainFollower(const Semantics& semantics, NanRule nan, const Case& input,
                const CallsByElement& elements, const History& history)
      : format_(semantics.format),
        op_(semantics.op),
        nan_(nan),
        input_(input),
        elements_(elements),
        history_(history) {}

  Clearance follow(std::uint32_t cell) {
    const auto value_in = [&](const std::vector<std::uint8_t>& memory) {
      return static_cast<Bits>(load(memory, offset_of(input_, format_, cell), format_));
    };
    if (!take_steps(elements_.on(cell))) return Clearance::unknown;
    enter_changes();
    const Bits final = value_in(history_.final);
    const bool is_legal = number_changes(value_in(input_.initial), final) &&
                          number_the_rest(final) && keeps_program_order() && keeps_real_time();
    if (!is_legal) return Clearance::unknown;
    return changes_ == steps_.size() ? Clearance::legal_and_sensitive : Clearance::legal;
  }

 private:
  struct Step {
    Bits old;
    Bits stored;
    std::uint32_t thread;
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t stage;  // 2k if it leaves the cell's kth value as it is, 2k + 1 if it replaces it
  };

  struct Times {
    std::uint32_t latest_start = 0;
    std::uint32_t earliest_end = ~0U;
  };

  // The step that replaced this value, or else the free entry for it.
  std::uint32_t& entry_for(Bits value) {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = (value ^ value >> 32) * odd;
    const std::size_t last = table_.size() - 1;
    for (std::size_t at = (mixed ^ mixed >> 32) * odd >> 32 & last;; at = (at + 1) & last) {
      if (table_[at] == no_call || steps_[table_[at]].old == value) return table_[at];
    }
  }

  bool take_steps(std::span<const std::uint32_t> calls) {
    steps_.resize(calls.size());
    const Bits mask = mask_of(format_);
    for (std::size_t position = 0; position < calls.size(); ++position) {
      const std::uint32_t ahead = elements_.ahead(calls[position]);
      prefetch(input_.calls, ahead);
      prefetch(history_.records, ahead);
      const Call& call = input_.calls[calls[position]];
      const CallRecord& record = history_.records[calls[position]];
      const auto old = static_cast<Bits>(record.returned) & mask;
      const auto operand = static_cast<Bits>(call.operand);
      if (call.role != Role::subject || (format_ == Format::boolean && old > 1) ||
          !oracle::is_defined(format_, op_, old, operand)) {
        return false;
      }
      const Bits stored =
          oracle::apply(format_, op_, old, operand, static_cast<Bits>(call.expected), nan_);
      steps_[position] = {old, stored, call.thread, record.start, record.end, 0};
    }
    return true;
  }

  void enter_changes() {
    table_.assign(std::bit_ceil(4 * steps_.size()), no_call);
    changes_ = 0;
    for (std::uint32_t step = 0; step < steps_.size(); ++step) {
      if (steps_[step].stored == steps_[step].old) continue;
      ++changes_;
      entry_for(steps_[step].old) = step;  // a step that this displaces is missed by the chain
    }
  }

  // Whether the changes, each of them once, lead from the one value to the other.
  bool number_changes(Bits initial, Bits final) {
    Bits value = initial;
    for (std::uint32_t length = 0; length < changes_; ++length) {
      const std::uint32_t step = entry_for(value);
      if (step == no_call) return false;
      steps_[step].stage = 2 * length + 1;
      value = steps_[step].stored;
    }
    // A chain that took a step twice goes round for ever, and so has a next step.
    return value == final && entry_for(value) == no_call;
  }

  bool number_the_rest(Bits final) {
    for (Step& step : steps_) {
      if (step.stored != step.old) continue;
      const std::uint32_t replacer = entry_for(step.old);
      if (replacer == no_call && step.old != final) return false;
      step.stage = replacer == no_call ? 2 * changes_ : steps_[replacer].stage - 1;
    }
    return true;
  }

  bool keeps_program_order() const {
    return std::ranges::adjacent_find(steps_, [&](const Step& earlier, const Step& later) {
             return earlier.thread == later.thread &&
                    (earlier.stage > later.stage || (input_.timed && earlier.end > later.start));
           }) == steps_.end();
  }

  // No call may end before one of an earlier stage starts.
  bool keeps_real_time() {
    if (!input_.timed) return true;
    stages_.assign(2 * changes_ + 1, {});
    for (const Step& step : steps_) {
      if (step.end < step.start) return false;
      Times& times = stages_[step.stage];
      times = {std::max(times.latest_start, step.start), std::min(times.earliest_end, step.end)};
    }
    std::uint32_t latest_start = 0;
    for (const Times& times : stages_) {
      if (times.earliest_end < latest_start) return false;
      latest_start = std::max(latest_start, times.latest_start);
    }
    return true;
  }

  Format format_;
  Op op_;
  NanRule nan_;
  const Case& input_;
  const CallsByElement& elements_;
  const History& history_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> table_;
  std::vector<Times> stages_;
  std::uint32_t changes_ = 0;
};

}  // namespace

std::vector<Clearance> follow_chains(const Semantics& semantics, NanRule nan, const Case& input,
                                     const CallsByElement& elements, const History& history) {
  std::vector<Clearance> chains(input.count);
  if (!has_scalar_arithmetic(semantics) || semantics.returns != Returns::old_value) return chains;
  ChainFollower follower(semantics, nan, input, elements, history);
  for (std::uint32_t cell = 0; cell < input.count; ++cell) {
    if (!elements.on(cell).empty()) chains[cell] = follower.follow(cell);
  }
  return chains;
}

}  // namespace atomcheck::judge
