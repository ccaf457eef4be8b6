#include "judge/chains.h"

#include <algorithm>
#include <bit>

#include "judge/precedence.h"
#include "judge/sorting.h"
#include "oracle/oracle.h"

namespace atomcheck::judge {
namespace {

// A call's stage is 2k if it leaves the cell's kth value as it is, and 2k + 1 if it replaces it.
class ChainFollower {
 public:
  ChainFollower(const Semantics& semantics, const Case& input, const History& history)
      : semantics_(semantics),
        input_(input),
        history_(history),
        cells_(input.count),
        shift_(64 - std::bit_width(2 * input.calls.size())),
        table_(std::size_t{1} << (64 - shift_), no_call),
        stages_(input.calls.size(), no_call) {}

  std::vector<Chain> run(NanRule nan) {
    take_steps(nan);
    enter_changes();
    number_changes();
    number_the_rest();
    if (input_.timed) check_times();
    std::vector<Chain> chains;
    chains.reserve(cells_.size());
    for (const CellState& cell : cells_) chains.push_back(cell.chain);
    return chains;
  }

 private:
  struct Step {
    Bits old;
    Bits stored;
    std::uint32_t cell;
    std::uint32_t thread;
  };

  struct CellState {
    Chain chain = Chain::legal_and_sensitive;
    std::uint32_t changes = 0;
    std::uint32_t first_stage = 0;  // among those of all cells
    std::uint32_t last_call = no_call;
  };

  Bits value_in(const std::vector<std::uint8_t>& memory, std::uint32_t cell) const {
    return static_cast<Bits>(
        load(memory, offset_of(input_, semantics_.format, cell), semantics_.format));
  }

  std::size_t home_of(std::uint32_t cell, Bits value) const {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = (value ^ value >> 32 ^ std::uint64_t{cell} << 32) * odd;
    return (mixed ^ mixed >> 32) * odd >> shift_;
  }

  // The call that replaced this value of the cell, or else the free entry for it.
  std::uint32_t& entry_for(std::uint32_t cell, Bits value) {
    for (std::size_t at = home_of(cell, value);; at = (at + 1) & (table_.size() - 1)) {
      const std::uint32_t call = table_[at];
      if (call == no_call || (steps_[call].old == value && steps_[call].cell == cell))
        return table_[at];
    }
  }

  void take_steps(NanRule nan) {
    const Format format = semantics_.format;
    steps_.reserve(input_.calls.size());
    for (const Call& call : input_.calls) {
      const auto old =
          static_cast<Bits>(history_.records[steps_.size()].returned) & mask_of(format);
      const auto operand = static_cast<Bits>(call.operand);
      const bool is_usual = call.role == Role::subject && (format != Format::boolean || old <= 1) &&
                            oracle::is_defined(format, semantics_.op, old, operand);
      if (!is_usual) cells_[call.index].chain = Chain::unknown;
      const Bits stored = is_usual ? oracle::apply(format, semantics_.op, old, operand,
                                                   static_cast<Bits>(call.expected), nan)
                                   : old;
      steps_.push_back({old, stored, call.index, call.thread});
    }
  }

  void enter_changes() {
    for (std::uint32_t call = 0; call < steps_.size(); ++call) {
      const Step& ahead = steps_[ahead_of(call, steps_)];
      prefetch(table_, home_of(ahead.cell, ahead.old));
      const Step& step = steps_[call];
      CellState& cell = cells_[step.cell];
      if (step.stored == step.old) {
        cell.chain = std::min(cell.chain, Chain::legal);
        continue;
      }
      ++cell.changes;
      entry_for(step.cell, step.old) = call;  // a call that this displaces is missed by the chain
    }
  }

  void number_changes() {
    next_change_.resize(steps_.size());
    for (std::uint32_t call = 0; call < steps_.size(); ++call) {
      const Step& ahead = steps_[ahead_of(call, steps_)];
      prefetch(table_, home_of(ahead.cell, ahead.stored));
      next_change_[call] = entry_for(steps_[call].cell, steps_[call].stored);
    }
    for (std::uint32_t index = 0; index < cells_.size(); ++index) {
      CellState& cell = cells_[index];
      cell.first_stage = all_stages_;
      all_stages_ += 2 * cell.changes + 1;
      const Bits initial = value_in(input_.initial, index);
      std::uint32_t call = entry_for(index, initial);
      std::uint32_t last = no_call;
      std::uint32_t length = 0;
      for (; call != no_call && length < cell.changes; call = next_change_[call]) {
        stages_[last = call] = 2 * length++ + 1;
      }
      const Bits reached = last == no_call ? initial : steps_[last].stored;
      if (call != no_call || length != cell.changes || reached != value_in(history_.final, index)) {
        cell.chain = Chain::unknown;
      }
    }
  }

  // Also holds each thread's calls on a cell to their order.
  void number_the_rest() {
    for (std::uint32_t call = 0; call < steps_.size(); ++call) {
      const Step& step = steps_[call];
      CellState& cell = cells_[step.cell];
      if (cell.chain == Chain::unknown) continue;
      if (step.stored == step.old) {
        const std::uint32_t replacer = next_change_[call];
        stages_[call] = replacer == no_call ? 2 * cell.changes : stages_[replacer] - 1;
        if (replacer == no_call && step.old != value_in(history_.final, step.cell))
          cell.chain = Chain::unknown;
      }
      const std::uint32_t previous = std::exchange(cell.last_call, call);
      if (previous == no_call || steps_[previous].thread != step.thread) continue;
      const bool times_agree =
          !input_.timed || history_.records[previous].end <= history_.records[call].start;
      if (stages_[previous] > stages_[call] || !times_agree) cell.chain = Chain::unknown;
    }
  }

  // No call may end before one of an earlier stage starts.
  void check_times() {
    struct Span {
      std::uint32_t latest_start = 0;
      std::uint32_t earliest_end = ~0U;
    };
    std::vector<Span> spans(all_stages_);
    for (std::uint32_t call = 0; call < steps_.size(); ++call) {
      CellState& cell = cells_[steps_[call].cell];
      const CallRecord& record = history_.records[call];
      if (record.end < record.start) cell.chain = Chain::unknown;
      if (cell.chain == Chain::unknown) continue;
      Span& span = spans[cell.first_stage + stages_[call]];
      span = {std::max(span.latest_start, record.start), std::min(span.earliest_end, record.end)};
    }
    for (CellState& cell : cells_) {
      std::uint32_t latest_start = 0;
      for (const Span& span : std::span(spans).subspan(cell.first_stage, 2 * cell.changes + 1)) {
        if (span.earliest_end < latest_start) cell.chain = Chain::unknown;
        latest_start = std::max(latest_start, span.latest_start);
      }
    }
  }

  const Semantics& semantics_;
  const Case& input_;
  const History& history_;
  std::vector<CellState> cells_;
  int shift_;
  std::vector<std::uint32_t> table_;
  std::vector<Step> steps_;
  std::vector<std::uint32_t> next_change_;  // for each call, the one that replaced what it left
  std::vector<std::uint32_t> stages_;
  std::uint32_t all_stages_ = 0;
};

}  // namespace

std::vector<Chain> follow_chains(const Semantics& semantics, NanRule nan, const Case& input,
                                 const History& history) {
  const bool is_scalar = has_lane_arithmetic(semantics) && lanes_of(semantics.format) == 1;
  if (!is_scalar || semantics.returns != Returns::old_value || input.calls.empty()) {
    return std::vector<Chain>(input.count);
  }
  return ChainFollower(semantics, input, history).run(nan);
}

}  // namespace atomcheck::judge
