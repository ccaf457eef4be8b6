#include "launch/pack.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "launch/abi.h"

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

// A case's part of the arena: its window, its ticket counter, then its slots block by block.
struct Layout {
  Layout(const Case& input, const Allocation& allocation)
      : threads_per_block(input.threads_per_block),
        rounds(rounds_of(input)),
        ticket(allocation.window + allocation.window_bytes) {}

  std::uint32_t slot(std::uint32_t block, std::uint32_t round, std::uint32_t thread) const {
    const std::uint32_t position = (block * rounds + round) * threads_per_block + thread;
    return ticket + 16 + position * std::uint32_t{sizeof(AtomcheckSlot)};
  }

  std::uint32_t slot(const Call& call) const {
    return slot(call.thread / threads_per_block, call.round, call.thread % threads_per_block);
  }

  std::uint32_t threads_per_block;
  std::uint32_t rounds;
  std::uint32_t ticket;
};

void append(Image& image, const Case& input, Clock clock) {
  const Allocation allocation{
      .first_block = image.blocks,
      .blocks = input.blocks,
      .window = static_cast<std::uint32_t>(image.arena.size()),
      .window_bytes = round_up(input.initial.size()) + 2 * atomcheck_guard_bytes,
      .size = static_cast<std::uint32_t>(input.initial.size())};
  const Layout layout(input, allocation);
  image.allocations.push_back(allocation);
  image.blocks += input.blocks;
  image.arena.resize(layout.slot(input.blocks, 0, 0));

  const auto window = image.arena.begin() + allocation.window;
  std::fill_n(window, allocation.window_bytes, guard_byte);
  std::ranges::copy(input.initial, window + atomcheck_guard_bytes);

  const bool takes_tickets = input.timed && clock == Clock::tickets;
  for (std::uint32_t block = 0; block < input.blocks; ++block) {
    write_at(image.arena, (allocation.first_block + block) * sizeof(AtomcheckBlock),
             AtomcheckBlock{.atomcheck_window = allocation.window,
                            .atomcheck_window_bytes = allocation.window_bytes,
                            .atomcheck_view = atomcheck_guard_bytes + input.view_offset,
                            .atomcheck_count = static_cast<int>(input.count),
                            .atomcheck_slots = layout.slot(block, 0, 0),
                            .atomcheck_rounds = layout.rounds,
                            .atomcheck_ticket = takes_tickets ? layout.ticket : 0});
  }
  for (const Call& call : input.calls) {
    const unsigned state = call.role == Role::subject ? atomcheck_subject : atomcheck_bystander;
    write_at(image.arena, layout.slot(call),
             AtomcheckSlot{.atomcheck_value = call.operand,
                           .atomcheck_expected = call.expected,
                           .atomcheck_index = static_cast<int>(call.index),
                           .atomcheck_state = state});
  }
}

void read_memory(History& history, const Allocation& allocation, const Outcome& outcome) {
  const auto start = outcome.arena.begin() + allocation.window + atomcheck_guard_bytes;
  history.final.assign(start, start + allocation.size);

  const auto check_guard = [&](std::int64_t from, std::int64_t to) {
    for (std::int64_t offset = from; offset < to; ++offset) {
      if (start[offset] == guard_byte) continue;
      history.guard_changes.push_back({offset, guard_byte, start[offset]});
    }
  };
  check_guard(-atomcheck_guard_bytes, 0);
  check_guard(allocation.size, allocation.window_bytes - atomcheck_guard_bytes);
}

void read_records(History& history, const Case& input, const Allocation& allocation,
                  const Outcome& outcome) {
  const Layout layout(input, allocation);
  history.records.reserve(input.calls.size());
  for (const Call& call : input.calls) {
    const auto slot = read_at<AtomcheckSlot>(outcome.arena, layout.slot(call));
    if (slot.atomcheck_state != atomcheck_done) {
      history = {.ending = Ending::hang,
                 .detail = fmt::format("thread {} left the kernel inside a call", call.thread)};
      return;
    }
    history.records.push_back({slot.atomcheck_value, slot.atomcheck_start, slot.atomcheck_end});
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
}

}  // namespace

Image pack(std::span<const Case* const> cases, Clock clock) {
  const Case& first = *cases.front();
  Image image{.space = first.space,
              .threads_per_block = first.threads_per_block,
              .dynamic_shared_bytes =
                  dynamic_shared_bytes_per_thread * std::max(first.threads_per_block, warp_size)};
  std::size_t blocks = 0;
  for (const Case* input : cases) blocks += input->blocks;
  image.arena.resize(blocks * sizeof(AtomcheckBlock));
  for (const Case* input : cases) append(image, *input, clock);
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
      read_records(history, *cases[index], allocation, outcome);
    }
    if (!outcome.spans.empty()) read_spans(history, *cases[index], allocation, outcome);
  }
  return histories;
}

}  // namespace atomcheck::launch
