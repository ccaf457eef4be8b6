// Combines a block's operands in a tree, so that one thread updates the cell for all.
#pragma once

#include "fetch.cuh"
#include "lanes.cuh"

namespace atomcheck::detail {

struct BlockStage {
  const void* cell;
  Bits64 warp_totals[warp_size];
};

// Not a template, so that all reductions in a kernel share one stage.
__device__ inline BlockStage& block_stage() {
  __shared__ BlockStage stage;
  return stage;
}

// Called by the first `count` lanes of a warp; lane 0 gets their combined operand.
template <class Update>
__device__ Update combine_lanes(Update total, unsigned lane, unsigned count) {
  const unsigned lanes = full_warp >> (warp_size - count);
#pragma unroll
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    const bool has_partner = lane + distance < count;
    const auto theirs = shuffle(lanes, total.operand, has_partner ? lane + distance : lane);
    if (has_partner) total.operand = total(theirs);
  }
  return total;
}

template <class Bits, class Update>
__device__ void reduce_bits(Bits* cell, Update own) {
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned warps = (threads + warp_size - 1) / warp_size;
  const unsigned warp = thread / warp_size;
  const unsigned lane = thread % warp_size;
  BlockStage& stage = block_stage();

  if (thread == 0) stage.cell = cell;
  __syncthreads();
  const Update warp_total = combine_lanes(own, lane, min(threads - warp * warp_size, warp_size));
  if (lane == 0) stage.warp_totals[warp] = warp_total.operand;
  const bool one_cell = __syncthreads_and(cell == stage.cell);

  if (one_cell && thread < warps) {
    own = combine_lanes(Update{Bits(stage.warp_totals[thread])}, lane, warps);
  }
  if (!one_cell || thread == 0) perform<Level::thread>(cell, own);
  __syncthreads();  // no thread's next access may overtake the update
}

template <Op op, class T>
__device__ void reduce(T* cell, const T& value) {
  if constexpr (Require<T, op>::value) reduce_bits(as_bits(cell), make_operation<op>(value));
}

}  // namespace atomcheck::detail
