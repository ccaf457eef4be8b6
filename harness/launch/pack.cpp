#include "launch/pack.h"

#include <algorithm>

#include "launch/arena.h"
#include "model/fields.h"

namespace atomcheck::launch {
namespace {

static_assert(atomcheck_max_shared_window == max_shared_bytes + 2 * atomcheck_guard_bytes);

constexpr std::uint32_t dynamic_shared_bytes_per_thread = 32;

Gap filled_gap(const Gap& gap) {
  return {gap.at, gap.bytes <= max_filled_gap ? gap.bytes : gap.bytes % max_filled_gap};
}

// A case's part of the arena is its ticket counter, its slots, and then its window.
void append(Image& image, const Case& input, const Semantics& semantics, Clock clock) {
  const Format format = semantics.format;
  const Gap filled = clock == Clock::tickets ? filled_gap(input.gap) : Gap();
  const Gap gap = clock == Clock::tickets ? filled : input.gap;
  const std::uint64_t skipped = gap.bytes / bytes_of(format);
  const std::uint64_t count = input.count + skipped;
  const std::size_t size = input.initial.size() + filled.bytes;
  const auto ticket = static_cast<std::uint32_t>(image.arena.size());
  Allocation allocation{.first_block = image.blocks,
                        .blocks = input.blocks,
                        .window_bytes = padded(size) + 2 * atomcheck_guard_bytes,
                        .size = static_cast<std::uint32_t>(size),
                        .filled = filled,
                        .rounds = rounds_of(input),
                        .slots = ticket + padded(sizeof(unsigned))};
  const SlotLayout layout(input, allocation, image);
  allocation.window = layout.slot(input.blocks, 0, 0);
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
                            .atomcheck_rounds = allocation.rounds,
                            .atomcheck_ticket = takes_tickets ? ticket : 0});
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

}  // namespace atomcheck::launch
