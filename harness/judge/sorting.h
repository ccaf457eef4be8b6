// Orders and dense numbers for lists of 64-bit keys.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace atomcheck::judge {

// The indices of the keys, least key first; equal keys keep their order.
std::vector<std::uint32_t> indices_by(std::span<const std::uint64_t> keys);

// For each key, how many distinct keys are less.
std::vector<std::uint32_t> ranks_of(std::span<const std::uint64_t> keys);

// A long history's tables outgrow the cache, and are visited in no order. So a loop asks for the
// entry that it will need some rounds later.
inline std::size_t ahead_of(std::size_t position, const auto& items) {
  return std::min(position + 24, items.size() - 1);
}

inline void prefetch(const auto& table, std::size_t index) {
  __builtin_prefetch(table.data() + index);
}

}  // namespace atomcheck::judge
