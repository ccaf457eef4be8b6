// Where things lie in a launch's arena, for the code that writes it and the code that reads it.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "launch/abi.h"
#include "launch/image.h"
#include "support/rounding.h"

namespace atomcheck::launch {

// Has both set and clear bits, and in every float format makes a normal number, which adding a
// zero leaves as it is.
inline constexpr std::uint8_t guard_byte = 0xa5;

constexpr std::uint32_t padded(std::size_t bytes) {
  return static_cast<std::uint32_t>(round_up(bytes, 16));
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

// A case's slots lie block by block, and within a block round by round.
class SlotLayout {
 public:
  SlotLayout(const Case& input, const Allocation& allocation, const Image& image)
      : first_(allocation.slots),
        threads_per_block_(input.threads_per_block),
        rounds_(allocation.rounds),
        bytes_per_call_((image.has_wide_values ? 2 : 1) * sizeof(AtomcheckSlot)) {}

  std::uint32_t slot(std::uint32_t block, std::uint32_t round, std::uint32_t thread) const {
    return first_ + ((block * rounds_ + round) * threads_per_block_ + thread) * bytes_per_call_;
  }

  std::uint32_t slot(const Call& call) const {
    return slot(call.thread / threads_per_block_, call.round, call.thread % threads_per_block_);
  }

 private:
  std::uint32_t first_;
  std::uint32_t threads_per_block_;
  std::uint32_t rounds_;
  std::uint32_t bytes_per_call_;
};

}  // namespace atomcheck::launch
