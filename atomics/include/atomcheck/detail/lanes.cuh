// Questions that the lanes of a warp ask each other. Every lane in `lanes` must make the call.
#pragma once

#include "ordering.cuh"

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

// The nearest lane of `earlier`, which holds only lanes below this one, or else this lane.
__device__ inline unsigned previous_lane(unsigned earlier) {
  return earlier != 0 ? highest_lane(earlier) : lane_id();
}

template <class Bits>
__device__ Bits shuffle(unsigned lanes, Bits bits, unsigned source) {
  if constexpr (is_same<Bits, Bits128>)
    return {shuffle(lanes, bits.low, source), shuffle(lanes, bits.high, source)};
  else
    return Bits(__shfl_sync(lanes, bits + 0u, source));  // + 0u widens the narrow types
}

// The bits of the lane `distance` below this one, or this lane's own if there is none.
template <class Bits>
__device__ Bits shuffle_up(unsigned lanes, Bits bits, unsigned distance) {
  if constexpr (is_same<Bits, Bits128>)
    return {shuffle_up(lanes, bits.low, distance), shuffle_up(lanes, bits.high, distance)};
  else
    return Bits(__shfl_up_sync(lanes, bits + 0u, distance));
}

// The lanes among `candidates` whose address is this lane's.
__device__ inline unsigned lanes_at(const void* address, unsigned candidates, unsigned lanes) {
  const Bits64 key = address_of(address);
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

// The lanes in which `bits` has the same sign as in this one. Testing bits in their places, in PTX,
// is shorter, but ptxas then wants seven predicates at once and can fail to allocate them.
__device__ inline unsigned lanes_with_own_sign(unsigned lanes, int bits) {
  return __ballot_sync(lanes, bits >= 0) ^ bits >> 31;
}

// In a full warp.
__device__ inline int count_lanes_with_key_of(unsigned lane, unsigned key) {
  return __popc(__ballot_sync(full_warp, shuffle(full_warp, key, lane) == key));
}

// So many lanes on one word that a look at the middle lane's is likely to find them.
inline constexpr int large_crowd = 12;

// Retries in shared memory are so quick that grouping pays only where `crowd` lanes meet on a word.
// One word is sampled. For a small crowd it is one that two lanes were seen to share.
__device__ inline bool is_sparse_in_shared(const void* cell, int crowd) {
  if (!__isShared(cell)) return false;
  if (__activemask() != full_warp) return true;
  const auto key = static_cast<unsigned>(__cvta_generic_to_shared(cell)) / 4;
  unsigned sampled = warp_size / 2;
  if (crowd < large_crowd) {
    constexpr unsigned distance = 4;  // no two cells of a row that lie so far apart share a word
    const unsigned matches = __ballot_sync(full_warp, shuffle_up(full_warp, key, distance) == key);
    if (matches >> distance == 0) return true;
    sampled = highest_lane(matches);
  }
  return count_lanes_with_key_of(sampled, key) < crowd;
}

// One lane may commit for another only if both ask for the same scope and order.
template <class Ordering>
__device__ bool have_one_ordering([[maybe_unused]] unsigned lanes, [[maybe_unused]] Ordering own) {
  if constexpr (is_same<Ordering, Relaxed>) {
    return true;
  } else {
    const unsigned key = static_cast<unsigned>(own.scope) << 3 | own.acquires << 2 |
                         own.releases << 1 | own.sequential;
    return __all_sync(lanes, shuffle(lanes, key, highest_lane(lanes)) == key);
  }
}

}  // namespace atomcheck::detail
