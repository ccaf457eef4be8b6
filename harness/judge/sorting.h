// Orders and dense numbers for lists of 64-bit keys.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace atomcheck::judge {

// The indices of the keys, least key first; equal keys keep their order.
std::vector<std::uint32_t> indices_by(std::span<const std::uint64_t> keys);

// For each key, how many distinct keys are less.
std::vector<std::uint32_t> ranks_of(std::span<const std::uint64_t> keys);

}  // namespace atomcheck::judge
