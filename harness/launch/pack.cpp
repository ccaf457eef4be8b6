#include "launch/pack.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "launch/abi.h"
#include "model/fields.h"

namespace atomcheck::launch {
namespace {

static_assert(atomcheck_max_shared_window == max_shared_bytes + 2 * atomcheck_guard_bytes);

constexpr std::uint32_t dynamic_shared_bytes_per_thread = 32;

// Has both set and clear bits, and in every float format makes a normal number, which adding a
// zero leaves as it is.
constexpr std::uint8_t guard_byte = 0xa5;

constexpr std::uint32_t round_up(std::size_t bytes) {
  return static_cast<std::uint32_t>((bytes + 15) / 16 * 16);
}

template <typename Record>
Record read_at(const std::vector<std::uint8_t>& arena, std::size_t offset) {
  Record record;
  std::memcpy(&record, arena.data() + offset, sizeof record);
  return record;
}

template <typename Record>
void write_at(std::vector<std::uint8_t>& arena, std::size_t offset, const Record& record) {
  std::memcpy(arena.data() + offset, &record, sizeof record);
}

// A case's part of the arena: its ticket counter, its slots block by block, then its window.
struct Layout {
  Layout(const Case& input, const Allocation& allocation, const Image& image)
      : threads_per_block(input.threads_per_block),
        rounds(allocation.rounds),
        bytes_per_call(bytes_per_call_in(image)),
        ticket(allocation.window - bytes_before_window(input, rounds, image)) {}

  static std::uint32_t bytes_per_call_in(const Image& image) {
    return (image.has_wide_values ? 2 : 1) * sizeof(AtomcheckSlot);
  }

  static std::uint32_t bytes_before_window(const Case& input, std::uint32_t rounds,
                                           const Image& image) {
    return 16 + input.blocks * rounds * input.threads_per_block * bytes_per_call_in(image);
  }

  std::uint32_t slot(std::uint32_t block, std::uint32_t round, std::uint32_t thread) const {
    const std::uint32_t position = (block * rounds + round) * threads_per_block + thread;
    return ticket + 16 + position * bytes_per_call;
  }

  std::uint32_t slot(const Call& call) const {
    return slot(call.thread / threads_per_block, call.round, call.thread % threads_per_block);
  }

  std::uint32_t threads_per_block;
  std::uint32_t rounds;
  std::uint32_t bytes_per_call;
  std::uint32_t ticket;
};

Gap filled_gap(const Gap& gap) {
  return {gap.at, gap.bytes <= max_filled_gap ? gap.bytes : gap.bytes % max_filled_gap};
}

void append(Image& image, const Case& input, const Semantics& semantics, Clock clock) {
  const Format format = semantics.format;
  const Gap filled = clock == Clock::tickets ? filled_gap(input.gap) : Gap();
  const Gap gap = clock == Clock::tickets ? filled : input.gap;
  const std::uint64_t skipped = gap.bytes / bytes_of(format);
  const std::uint64_t count = input.count + skipped;
  const std::size_t size = input.initial.size() + filled.bytes;
  const std::uint32_t rounds = rounds_of(input);
  const Allocation allocation{.first_block = image.blocks,
                              .blocks = input.blocks,
                              .window = static_cast<std::uint32_t>(image.arena.size()) +
                                        Layout::bytes_before_window(input, rounds, image),
                              .window_bytes = round_up(size) + 2 * atomcheck_guard_bytes,
                              .size = static_cast<std::uint32_t>(size),
                              .filled = filled,
                              .rounds = rounds};
  const Layout layout(input, allocation, image);
  image.allocations.push_back(allocation);
  image.blocks += input.blocks;
  image.arena.resize(allocation.window + allocation.window_bytes);

  const auto window = image.arena.begin() + allocation.window;
  std::fill_n(window, allocation.window_bytes, guard_byte);
  const auto after_gap = input.initial.begin() + filled.at;
  const auto gap_start =
      std::copy(input.initial.begin(), after_gap, window + atomcheck_guard_bytes);
  std::copy(after_gap, input.initial.end(), std::fill_n(gap_start, filled.bytes, 0));

  const bool takes_tickets = input.timed && clock == Clock::tickets;
  for (std::uint32_t block = 0; block < input.blocks; ++block) {
    write_at(image.arena, (allocation.first_block + block) * sizeof(AtomcheckBlock),
             AtomcheckBlock{.atomcheck_window = allocation.window,
                            .atomcheck_window_bytes = allocation.window_bytes,
                            .atomcheck_view = atomcheck_guard_bytes + input.view_offset,
                            .atomcheck_count = static_cast<int>(count),
                            .atomcheck_slots = layout.slot(block, 0, 0),
                            .atomcheck_rounds = layout.rounds,
                            .atomcheck_ticket = takes_tickets ? layout.ticket : 0});
  }
  for (const Call& call : input.calls) {
    const unsigned state = call.role == Role::subject ? atomcheck_subject : atomcheck_bystander;
    const std::uint64_t index =
        call.index + (offset_of(input, format, call.index) < gap.at ? 0 : skipped);
    // Until the call is made, its two times hold the high halves of the count and the index.
    write_at(image.arena, layout.slot(call),
             AtomcheckSlot{.atomcheck_value = static_cast<Bits>(call.operand),
                           .atomcheck_expected = static_cast<Bits>(call.expected),
                           .atomcheck_index = static_cast<int>(index),
                           .atomcheck_state = state,
                           .atomcheck_start = static_cast<unsigned>(count >> 32),
                           .atomcheck_end = static_cast<unsigned>(index >> 32)});
    if (!image.has_wide_values) continue;
    write_at(image.arena, layout.slot(call) + sizeof(AtomcheckSlot),
             AtomcheckSlot{static_cast<Bits>(call.operand >> 64),
                           static_cast<Bits>(call.expected >> 64)});
  }
}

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

void read_records(History& history, const Case& input, const Layout& layout, bool is_wide,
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

bool can_share_launch(const Case& first, const Case& other) {
  return first.space == other.space && first.threads_per_block == other.threads_per_block &&
         first.block_axes == other.block_axes && first.grid_axes == Axes() &&
         other.grid_axes == Axes();
}

Image pack(std::span<const Case* const> cases, const Semantics& semantics, Clock clock) {
  const Case& first = *cases.front();
  Image image{.space = first.space,
              .threads_per_block = first.threads_per_block,
              .dynamic_shared_bytes =
                  dynamic_shared_bytes_per_thread * std::max(first.threads_per_block, warp_size),
              .block_axes = first.block_axes,
              .grid_axes = first.grid_axes,
              .cell_mask = cell_mask_of(semantics.format),
              .has_wide_values = is_wide(semantics)};
  if (clock == Clock::engine) {
    image.gap = first.gap;
    image.address = first.address;
  }
  std::size_t blocks = 0;
  for (const Case* input : cases) blocks += input->blocks;
  image.arena.resize(blocks * sizeof(AtomcheckBlock));
  for (const Case* input : cases) append(image, *input, semantics, clock);
  return image;
}

std::vector<History> unpack(std::span<const Case* const> cases, const Image& image,
                            const Outcome& outcome) {
  std::vector<History> histories(cases.size(), {outcome.ending, outcome.detail});
  for (std::size_t index = 0; index < cases.size(); ++index) {
    History& history = histories[index];
    const Allocation& allocation = image.allocations[index];
    if (outcome.ending == Ending::completed) {
      read_memory(history, allocation, outcome);
      read_records(history, *cases[index], Layout(*cases[index], allocation, image),
                   image.has_wide_values, outcome);
      take_stray_bits(history, image.cell_mask);
    }
    if (!outcome.spans.empty() || !outcome.violations.empty())
      read_spans(history, *cases[index], allocation, outcome);
  }
  return histories;
}

}  // namespace atomcheck::launch
