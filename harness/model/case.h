// One test input, as plain data: an allocation, a launch shape and each thread's calls.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/format.h"
#include "model/semantics.h"

namespace atomcheck {

inline constexpr std::uint32_t warp_size = 32;

// The most that a case may hold.
inline constexpr std::uint32_t max_threads_per_block = 1024;
inline constexpr std::uint32_t max_threads = 1U << 24;
inline constexpr std::uint32_t max_slots = 1U << 25;  // threads times rounds
inline constexpr std::uint32_t max_global_bytes = 1U << 27;
inline constexpr std::uint32_t max_shared_bytes = 1024;

// A bystander stands for other code at work next to the target. It is the only one to touch its
// element, which it reads and then overwrites with its operand, without any atomic.
enum class Role : std::uint8_t { subject, bystander };

struct Call {
  std::uint32_t thread = 0;  // block * threads_per_block + the thread's index in its block
  std::uint32_t round = 0;   // a thread sits out the rounds in which it has no call
  std::uint32_t index = 0;   // the element of the view
  Role role = Role::subject;
  CellBits operand = 0;
  CellBits expected = 0;  // for cas

  bool operator==(const Call&) const = default;
};

// A block's or a grid's sizes along y and z. Its size along x is what they leave of the whole.
struct Axes {
  std::uint32_t y = 1;
  std::uint32_t z = 1;

  std::uint32_t x(std::uint32_t whole) const { return whole / (y * z); }

  auto operator<=>(const Axes&) const = default;
};

// "48" or "16x3".
std::string text_of(std::uint32_t whole, Axes axes);

inline constexpr std::uint32_t gap_alignment = 16;
inline constexpr std::uint64_t max_gap_bytes = std::uint64_t{1} << 40;

// Zero bytes inside the view that no call targets, and that the case does not store. So an array
// can be terabytes long. All other offsets, indices and counts of a case leave the gap out.
struct Gap {
  std::uint32_t at = 0;  // the stored byte that comes right after it
  std::uint64_t bytes = 0;

  // Where a stored byte really lies.
  std::int64_t widen(std::int64_t offset) const {
    return offset < at ? offset : offset + static_cast<std::int64_t>(bytes);
  }

  bool operator==(const Gap&) const = default;
};

struct Case {
  Space space = Space::global;        // shared memory implies one block
  std::vector<std::uint8_t> initial;  // the whole allocation, which starts 16-byte aligned
  std::uint32_t view_offset = 0;      // in bytes, of element 0
  std::uint32_t count = 1;            // elements in the view
  std::uint32_t blocks = 1;
  std::uint32_t threads_per_block = 1;
  bool timed = false;       // record real-time order, and hold the calls to it
  std::vector<Call> calls;  // sorted by thread, then round
  Axes block_axes;
  Axes grid_axes;
  Gap gap;
  // The low 32 bits of the allocation's address. Only the simulator can choose them.
  std::optional<std::uint32_t> address;

  bool operator==(const Case&) const = default;
};

inline bool is_one_dimensional(const Case& input) {
  return input.block_axes == Axes() && input.grid_axes == Axes();
}

constexpr std::uint32_t offset_of(const Case& input, Format format, std::uint32_t index) {
  return input.view_offset + index * bytes_of(format);
}

// A scenario's one case is a launch shape, with no allocation and no calls.
inline Case scenario_case(std::uint32_t blocks, std::uint32_t threads_per_block) {
  return {.count = 0, .blocks = blocks, .threads_per_block = threads_per_block};
}
inline bool is_scenario(const Case& input) {
  return input.calls.empty() && input.count == 0;
}

CellBits load(std::span<const std::uint8_t> bytes, std::size_t offset, Format format);
void store(std::span<std::uint8_t> bytes, std::size_t offset, Format format, CellBits value);

std::uint32_t rounds_of(const Case& input);

// The threads that call together: 1 unless the subject is a collective.
std::uint32_t group_size(const Case& input, Collective collective);

// Whether nothing races and nothing builds on anything: one group makes all the calls, and calls
// on each element at most once.
bool is_solo(const Case& input, Collective collective);

// Throws a UserError that names the first rule above that the case breaks.
void validate(const Case& input, const Semantics& semantics);

}  // namespace atomcheck
