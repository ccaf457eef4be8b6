// Sizes an allocation for cells that are updated through their aligned 32-bit word.
#pragma once

#include "detail/traits.cuh"

namespace atomcheck {

// The number of elements to allocate so that `count` of them end inside a whole 32-bit word.
template <class T>
__host__ __device__ constexpr detail::Size padded_size(detail::Size count) {
  constexpr detail::Size per_word = sizeof(T) < 4 ? 4 / sizeof(T) : 1;
  return (count + per_word - 1) / per_word * per_word;
}

}  // namespace atomcheck
