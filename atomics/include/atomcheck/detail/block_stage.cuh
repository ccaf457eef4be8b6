// What the block-level functions share: a thread's place in its block, and room to meet.
#pragma once

#include "lanes.cuh"

namespace atomcheck::detail {

inline constexpr unsigned max_block_threads = warp_size * warp_size;

__device__ inline unsigned first_lanes(unsigned count) {
  return full_warp >> (warp_size - count);
}

struct BlockPlace {
  unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned warps = (threads + warp_size - 1) / warp_size;
  unsigned warp = thread / warp_size;
  unsigned lane = thread % warp_size;
  unsigned lanes_in_warp = min(threads - warp * warp_size, warp_size);
};

// Cells of up to 8 bytes all get the same stage, so that a kernel pays for only one.
template <Size entry_size>
struct Stage {
  const void* cell;
  BitsOfSize<entry_size> entries[warp_size];

  template <class Bits>
  __device__ Bits& of_warp(unsigned warp) {
    return reinterpret_cast<Bits*>(entries)[warp];
  }

  // A barrier for the whole block, after which it knows whether all passed the same cell.
  __device__ bool is_only_cell(const BlockPlace& place, const void* own) {
    if (place.thread == 0) cell = own;
    __syncthreads();
    return __syncthreads_and(own == cell);
  }
};

template <class T>
using StageFor = Stage<(sizeof(T) > 8 ? 16 : 8)>;

template <class Storage>
__device__ Storage& static_shared() {
  __shared__ Storage storage;
  return storage;
}

}  // namespace atomcheck::detail
