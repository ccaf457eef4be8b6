#include "model/case.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "model/fields.h"
#include "support/error.h"

namespace atomcheck {
namespace {

void require(bool holds, std::string_view rule) {
  if (!holds) throw UserError(fmt::format("the case is not valid: {}", rule));
}

void validate_shape(const Case& input, const Semantics& semantics) {
  const std::uint64_t threads = std::uint64_t{input.blocks} * input.threads_per_block;
  const bool shared = input.space == Space::shared;
  const std::uint32_t max_bytes = shared ? max_shared_bytes : max_global_bytes;
  const std::uint64_t element = bytes_of(semantics.format);

  require(threads > 0 && threads <= max_threads,
          fmt::format("it needs from 1 to {} threads", max_threads));
  require(input.threads_per_block <= max_threads_per_block, "a block has at most 1024 threads");
  require(!shared || input.blocks == 1, "shared memory belongs to one block");
  require(input.initial.size() <= max_bytes,
          fmt::format("its allocation has at most {} bytes", max_bytes));
  require(input.view_offset % element == 0, "the view must be aligned for its type");
  require(input.view_offset + input.count * element <= input.initial.size(),
          "the view must lie inside the allocation");
}

void validate_axes(const Case& input) {
  const auto divide = [](Axes axes, std::uint32_t whole, std::uint32_t most_z) {
    const std::uint64_t area = std::uint64_t{axes.y} * axes.z;
    return area != 0 && whole % area == 0 && axes.y <= 65535 && axes.z <= most_z;
  };
  require(divide(input.block_axes, input.threads_per_block, 64),
          "a block's y and z must divide its threads, and z is at most 64");
  require(divide(input.grid_axes, input.blocks, 65535),
          "a grid's y and z must divide its blocks, and are at most 65535");
}

void validate_addresses(const Case& input, Format format) {
  const Gap& gap = input.gap;
  require(input.space == Space::global || (gap.bytes == 0 && !input.address),
          "only global memory can have a gap or an address");
  require(input.address.value_or(0) % 16 == 0, "its address must be a multiple of 16");
  if (gap.bytes == 0) return;
  require(gap.at % gap_alignment == 0 && gap.bytes % gap_alignment == 0,
          "a gap starts and ends at multiples of 16");
  require(gap.bytes <= max_gap_bytes, fmt::format("a gap has at most {} bytes", max_gap_bytes));
  require(input.view_offset <= gap.at && gap.at <= offset_of(input, format, input.count),
          "a gap must lie inside the view");
}

void validate_calls(const Case& input, const Semantics& semantics) {
  const CellBits largest_cell = cell_mask_of(semantics.format);
  const CellBits largest_operand = ~CellBits{0} >> 8 * (max_cell_bytes - operand_bytes(semantics));
  const std::uint32_t threads = input.blocks * input.threads_per_block;
  const auto place = [](const Call& call) { return std::pair(call.thread, call.round); };
  require(!input.calls.empty(), "it has no calls");
  require(std::ranges::adjacent_find(input.calls, std::greater_equal(), place) == input.calls.end(),
          "calls go in order of thread and round, one to a round");

  const std::string too_many = fmt::format("threads times rounds is at most {}", max_slots);
  std::map<std::uint32_t, std::uint32_t> bystander_of;
  for (const Call& call : input.calls) {
    require(call.thread < threads, "a call's thread is outside the launch");
    require(call.round < max_slots / threads, too_many);
    require(call.index < input.count, "a call's index is outside the view");
    const CellBits largest = call.role == Role::subject ? largest_operand : largest_cell;
    require((call.operand | call.expected) <= largest, "a value is wider than its format");
    if (call.role == Role::bystander) bystander_of[call.index] = call.thread;
  }
  for (const Call& call : input.calls) {
    const auto owner = bystander_of.find(call.index);
    require(owner == bystander_of.end() ||
                (call.role == Role::bystander && call.thread == owner->second),
            "a bystander shares its element with no one");
  }
}

void validate_groups(const Case& input, Collective collective) {
  if (collective == Collective::none) return;
  const std::uint32_t size = group_size(input, collective);
  require(input.threads_per_block % size == 0, "a warp collective needs whole warps");
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> callers;
  for (const Call& call : input.calls) {
    if (call.role == Role::subject) ++callers[{call.thread / size, call.round, call.index}];
  }
  for (const auto& [group, count] : callers) {
    require(count == size, "all threads of a collective call together, on one element");
  }
}

}  // namespace

std::string text_of(std::uint32_t whole, Axes axes) {
  if (axes.z != 1) return fmt::format("{}x{}x{}", axes.x(whole), axes.y, axes.z);
  return axes.y != 1 ? fmt::format("{}x{}", axes.x(whole), axes.y) : std::to_string(whole);
}

CellBits load(std::span<const std::uint8_t> bytes, std::size_t offset, Format format) {
  CellBits value = 0;
  std::memcpy(&value, bytes.data() + offset, bytes_of(format));
  return value;
}

void store(std::span<std::uint8_t> bytes, std::size_t offset, Format format, CellBits value) {
  std::memcpy(bytes.data() + offset, &value, bytes_of(format));
}

std::uint32_t rounds_of(const Case& input) {
  std::uint32_t rounds = 0;
  for (const Call& call : input.calls) rounds = std::max(rounds, call.round + 1);
  return rounds;
}

std::uint32_t group_size(const Case& input, Collective collective) {
  if (collective == Collective::block) return input.threads_per_block;
  return collective == Collective::warp ? warp_size : 1;
}

bool is_solo(const Case& input, Collective collective) {
  if (input.calls.empty()) return true;
  const std::uint32_t size = group_size(input, collective);
  const std::uint32_t first = input.calls.front().thread;
  if (first / size != input.calls.back().thread / size) return false;

  std::vector<bool> taken(input.count);
  for (const Call& call : input.calls) {
    if (call.role == Role::bystander) return false;
    if (call.thread != first) continue;
    if (taken[call.index]) return false;
    taken[call.index] = true;
  }
  return true;
}

void validate(const Case& input, const Semantics& semantics) {
  validate_shape(input, semantics);
  if (is_scenario(input)) return;
  validate_axes(input);
  validate_addresses(input, semantics.format);
  validate_calls(input, semantics);
  validate_groups(input, semantics.collective);
}

}  // namespace atomcheck
