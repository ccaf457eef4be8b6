// Questions that the lanes of a warp ask each other. Every lane in `lanes` must make the call.
#pragma once

#include "formats.cuh"

namespace atomcheck::detail {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned full_warp = 0xffffffff;

__device__ inline unsigned lane_id() {
  unsigned lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

__device__ inline unsigned lanes_below(unsigned lane) {
  return (1u << lane) - 1;
}

__device__ inline unsigned highest_lane(unsigned lanes) {
  return warp_size - 1 - __clz(lanes);
}

template <class Bits>
__device__ Bits shuffle(unsigned lanes, Bits bits, unsigned source) {
  return Bits(__shfl_sync(lanes, bits + 0u, source));  // + 0u widens the narrow types
}

// The lanes among `candidates` whose address is this lane's.
__device__ inline unsigned lanes_at(const void* address, unsigned candidates, unsigned lanes) {
  const Bits64 key = reinterpret_cast<std::uintptr_t>(address);
#if __CUDA_ARCH__ >= 700
  return __match_any_sync(lanes, key) & candidates;
#else
  unsigned found = 0;
  for (unsigned unmatched = candidates; unmatched != 0;) {
    const bool same = shuffle(lanes, key, highest_lane(unmatched)) == key;
    const unsigned group = __ballot_sync(lanes, same);
    if (same) found = group;
    unmatched &= ~group;
  }
  return found & candidates;
#endif
}

}  // namespace atomcheck::detail
