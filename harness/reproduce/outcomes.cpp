#include "reproduce/outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>

#include "oracle/cell.h"
#include "support/error.h"

namespace atomcheck::reproduce {
namespace {

constexpr std::size_t most_calls_in_all_orders = 5;
constexpr unsigned sampled_orders = 64;

// Indices into a case's calls.
using Sequence = std::vector<std::uint32_t>;
using Results = std::map<std::uint32_t, CellBits>;

bool concerns_neighbour(Kind kind) {
  return kind == Kind::neighbour_changed || kind == Kind::neighbour_canonicalised ||
         kind == Kind::out_of_bounds;
}

class OutcomeFinder {
 public:
  OutcomeFinder(const Counterexample& example, const Semantics& semantics)
      : example_(example), input_(example.input), semantics_(semantics) {
    const std::int64_t size = bytes_of(semantics.format);
    const std::int64_t offset = example.violation.offset;
    for (std::uint32_t at = 0; at < input_.calls.size(); ++at) {
      const std::int64_t start = offset_of(input_, semantics.format, input_.calls[at].index);
      if (start > offset || offset >= start + size) continue;
      calls_.push_back(at);
      found_.offset_in_result = static_cast<unsigned>(offset - start);
    }
    choose_lane();
    choose_what_is_shown();
  }

  Outcomes find() && {
    if (calls_.size() <= most_calls_in_all_orders) {
      add_all_orders();
    } else {
      add_sampled_orders();
    }
    Results seen;
    for (const std::uint32_t call : found_.calls) {
      seen[call] = lane_in(example_.observed.records.at(call).returned);
    }
    found_.tells_the_fault = !found_.right.contains(text_of(lane_in_memory(true), seen));
    return std::move(found_);
  }

 private:
  bool is_bystanders() const {
    return !calls_.empty() && input_.calls[calls_.front()].role == Role::bystander;
  }

  // The lanes of a vector are atomic each on its own, and a neighbour may be a single byte.
  void choose_lane() {
    const bool by_lane = has_lane_arithmetic(semantics_) && !facts(semantics_.op).ties_lanes;
    found_.format = by_lane ? lane_format(semantics_.format) : semantics_.format;
    found_.offset = example_.violation.offset;
    const std::int64_t size = bytes_of(found_.format);
    if (calls_.empty()) {
      const bool is_whole = found_.offset >= 0 && found_.offset % size == 0 &&
                            found_.offset + size <= std::ssize(input_.initial);
      if (!is_whole) found_.format = Format::u8;
      return;
    }
    const unsigned excess = found_.offset_in_result % size;
    found_.offset -= excess;
    found_.offset_in_result -= excess;
    semantics_.format = found_.format;
    found_.any_nan_will_do =
        by_lane && is_float(found_.format) && !moves_bits(semantics_.op) && !is_bystanders();
  }

  // A subject with two faults gets a reproducer for each, which passes once that one is fixed.
  void choose_what_is_shown() {
    const Kind kind = example_.violation.kind;
    const bool has_results = is_bystanders() || (semantics_.returns != Returns::none &&
                                                 semantics_.collective == Collective::none);
    const bool is_about_results =
        kind != Kind::wrong_value && (!concerns_neighbour(kind) || is_bystanders());
    if (has_results && is_about_results && calls_.size() <= most_calls_in_all_orders) {
      found_.calls = calls_;
    }
    found_.shows_memory = kind != Kind::wrong_return || found_.calls.empty();
  }

  CellBits lane_in(CellBits cell) const {
    return (cell >> (8 * found_.offset_in_result)) & cell_mask_of(found_.format);
  }

  CellBits lane_in_memory(bool afterwards) const {
    if (found_.offset >= 0 && found_.offset < std::ssize(input_.initial)) {
      return load(afterwards ? example_.observed.final : input_.initial,
                  static_cast<std::size_t>(found_.offset), found_.format);
    }
    const auto& changes = example_.observed.guard_changes;
    const bool is_changed = std::ranges::count(changes, found_.offset, &GuardChange::offset) > 0;
    return afterwards && is_changed ? guard_value ^ 0xff : guard_value;
  }

  std::string text_of(CellBits value) const {
    if (found_.any_nan_will_do && is_nan(found_.format, static_cast<Bits>(value))) return "NaN";
    return fmt::format("0x{:0{}x}", value, 2 * bytes_of(found_.format));
  }

  std::string text_of(CellBits memory, const Results& results) const {
    std::string text = found_.shows_memory ? "memory " + text_of(memory) : "";
    if (!found_.calls.empty()) text += text.empty() ? "returned" : ", returned";
    for (const std::uint32_t call : found_.calls) text += ' ' + text_of(results.at(call));
    return text;
  }

  std::string outcome_of(const Sequence& order, NanRule nan) const {
    CellBits cell = lane_in_memory(false);
    Results results;
    for (const std::uint32_t at : order) {
      const Call& call = input_.calls[at];
      const bool is_whole = !semantics_.operand.empty() && !is_bystanders();
      const CellBits operand = is_whole ? call.operand : lane_in(call.operand);
      results[at] = cell;
      if (is_bystanders()) {
        cell = operand;
        continue;
      }
      if (semantics_.returns == Returns::success) results[at] = cell == call.expected ? 1 : 0;
      cell = oracle::apply(semantics_, cell, operand, lane_in(call.expected), nan);
      if (semantics_.returns == Returns::new_value) results[at] = cell;
    }
    return text_of(cell, results);
  }

  // Each thread's calls keep their order.
  void add(const Sequence& threads) {
    Sequence left = calls_;
    Sequence order;
    for (const std::uint32_t thread : threads) {
      const auto next = std::ranges::find(
          left, thread, [&](std::uint32_t call) { return input_.calls[call].thread; });
      order.push_back(*next);
      left.erase(next);
    }
    for (const NanRule nan : {NanRule::ignore, NanRule::propagate}) {
      if (semantics_.nan.value_or(nan) == nan) found_.right.insert(outcome_of(order, nan));
    }
  }

  Sequence threads() const {
    Sequence threads;
    for (const std::uint32_t call : calls_) threads.push_back(input_.calls[call].thread);
    return threads;
  }

  void add_all_orders() {
    Sequence order = threads();
    do {
      add(order);
    } while (std::ranges::next_permutation(order).found);
  }

  void add_sampled_orders() {
    Sequence order = threads();
    add(order);
    const std::size_t of_one_order = found_.right.size();
    std::mt19937_64 random(example_.seed);
    for (unsigned sample = 0; sample < sampled_orders; ++sample) {
      std::ranges::shuffle(order, random);
      add(order);
    }
    if (found_.right.size() == of_one_order) return;
    throw UserError(
        fmt::format("the right result depends on the order of {} calls, which is more than a "
                    "short program can judge; pass on the case itself, for atomcheck replay",
                    calls_.size()));
  }

  const Counterexample& example_;
  const Case& input_;
  Semantics semantics_;
  Sequence calls_;  // on the element concerned
  Outcomes found_;
};

}  // namespace

Outcomes outcomes_of(const Counterexample& example, const Semantics& semantics) {
  const std::int64_t offset = example.violation.offset;
  if (example.observed.ending != Ending::completed || is_scenario(example.input)) return {};
  if (offset < -guard_bytes || offset >= std::ssize(example.input.initial) + guard_bytes) {
    return {.tells_the_fault = false};
  }
  return OutcomeFinder(example, semantics).find();
}

}  // namespace atomcheck::reproduce
