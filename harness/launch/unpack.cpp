#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "launch/arena.h"
#include "launch/pack.h"

namespace atomcheck::launch {
namespace {

void note_gap_change(History& history, const GuardChange& change) {
  history.violations.push_back(
      {.kind = Kind::neighbour_changed,
       .message =
           fmt::format("byte {}, which is far from every call's target, went from 0x00 to {:#04x}",
                       change.offset, change.after)});
}

void read_memory(History& history, const Allocation& allocation, const Outcome& outcome) {
  const auto start = outcome.arena.begin() + allocation.window + atomcheck_guard_bytes;
  const auto gap_start = start + allocation.filled.at;
  const auto gap_end = gap_start + static_cast<std::ptrdiff_t>(allocation.filled.bytes);
  history.final.assign(start, gap_start);
  history.final.insert(history.final.end(), gap_end, start + allocation.size);
  if (const auto stray = std::find_if(gap_start, gap_end, std::identity()); stray != gap_end) {
    note_gap_change(history, {stray - start, 0, *stray});
  }
  if (!outcome.gap_changes.empty()) note_gap_change(history, outcome.gap_changes.front());

  const auto check_guard = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t offset = from; offset < to; ++offset) {
      if (start[offset] == guard_byte) continue;
      const std::int64_t stored = offset < 0 ? offset : offset - (gap_end - gap_start);
      history.guard_changes.push_back({stored, guard_byte, start[offset]});
    }
  };
  check_guard(-atomcheck_guard_bytes, 0);
  check_guard(allocation.size, allocation.window_bytes - atomcheck_guard_bytes);
}

// The probe keeps what a wider result has above the cell's bits, where that is not their extension.
void take_stray_bits(History& history, CellBits cell_mask) {
  const auto has_stray_bits = [&](const CallRecord& record) { return record.returned > cell_mask; };
  const auto first = std::ranges::find_if(history.records, has_stray_bits);
  if (first == history.records.end()) return;
  history.violations.push_back(
      {.kind = Kind::stray_bits,
       .message =
           fmt::format("the result is wider than the cell, and its high bits {:#x} are wrong; "
                       "it is right only once it is cast to the cell's type",
                       first->returned & ~cell_mask),
       .calls = {static_cast<std::uint32_t>(first - history.records.begin())}});
  for (CallRecord& record : history.records) record.returned &= cell_mask;
}

void read_records(History& history, const Case& input, const SlotLayout& layout, bool is_wide,
                  const Outcome& outcome) {
  history.records.reserve(input.calls.size());
  for (const Call& call : input.calls) {
    const auto slot = read_at<AtomcheckSlot>(outcome.arena, layout.slot(call));
    if (slot.atomcheck_state != atomcheck_done) {
      history = {.ending = Ending::hang,
                 .detail = fmt::format("thread {} left the kernel inside a call", call.thread)};
      return;
    }
    history.records.push_back({slot.atomcheck_value, slot.atomcheck_start, slot.atomcheck_end});
    if (!is_wide) continue;
    const auto high = read_at<AtomcheckSlot>(outcome.arena, layout.slot(call) + sizeof slot);
    history.records.back().returned |= CellBits{high.atomcheck_value} << 64;
  }
}

// A thread's nth span is its nth call.
void read_spans(History& history, const Case& input, const Allocation& allocation,
                const Outcome& outcome) {
  constexpr std::uint32_t foreign = ~0U;
  const std::uint32_t first_thread = allocation.first_block * input.threads_per_block;
  std::vector<std::uint32_t> next_call(input.blocks * input.threads_per_block);
  for (auto call = static_cast<std::uint32_t>(input.calls.size()); call-- > 0;) {
    next_call[input.calls[call].thread] = call;
  }

  std::vector<std::uint32_t> call_of_span;
  for (const CallSpan& span : outcome.spans) {
    const std::uint32_t thread = span.thread - first_thread;
    const std::uint32_t call = thread < next_call.size() ? next_call[thread]++ : foreign;
    call_of_span.push_back(call);
    if (call >= history.records.size()) continue;
    CallRecord& record = history.records[call];
    record = {record.returned, span.start, span.end, span.commit};
  }
  for (const GuardAccess& access : outcome.guard_accesses) {
    const std::uint32_t call = call_of_span[access.span];
    if (call != foreign) history.overruns.push_back({call, access.offset, access.size});
  }
  for (Violation violation : outcome.violations) {
    for (std::uint32_t& call : violation.calls) call = call_of_span[call];
    history.violations.push_back(std::move(violation));
  }
}

}  // namespace

std::vector<History> unpack(std::span<const Case* const> cases, const Image& image,
                            const Outcome& outcome) {
  std::vector<History> histories(cases.size(), {outcome.ending, outcome.detail});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    History& history = histories[index];
    const Allocation& allocation = image.allocations[index];
    if (outcome.ending == Ending::completed) {
      read_memory(history, allocation, outcome);
      read_records(history, *cases[index], SlotLayout(*cases[index], allocation, image),
                   image.has_wide_values, outcome);
      take_stray_bits(history, image.cell_mask);
    }
    if (!outcome.spans.empty() || !outcome.violations.empty())
      read_spans(history, *cases[index], allocation, outcome);
  }
  return histories;
}

}  // namespace atomcheck::launch
