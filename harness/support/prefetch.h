// A long history's tables outgrow the cache, and are visited in no order. So a loop asks for the
// entry that it will need some rounds later.
#pragma once

#include <algorithm>
#include <cstddef>

namespace atomcheck {

inline std::size_t ahead_of(std::size_t position, const auto& items) {
  return std::min(position + 24, items.size() - 1);
}

inline void prefetch(const auto& table, std::size_t index) {
  const auto* const entry = table.data() + index;
  __builtin_prefetch(entry);
  // A large entry may lie across two cache lines.
  if (sizeof *entry > 16) __builtin_prefetch(reinterpret_cast<const char*>(entry + 1) - 1);
}

}  // namespace atomcheck
