// Combines a block's operands in a tree, so that one thread updates the cell for all.
#pragma once

#include "block_stage.cuh"
#include "warp_reduce.cuh"

namespace atomcheck::detail {

// Called by the first `count` lanes of a warp; lane 0 gets their combined operand.
template <class Update>
__device__ Update combine_lanes(Update total, unsigned lane, unsigned count) {
#pragma unroll
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    const bool has_partner = lane + distance < count;
    const unsigned partner = has_partner ? lane + distance : lane;
    const auto theirs = shuffle(first_lanes(count), total.operand, partner);
    if (has_partner) total.operand = total(theirs);
  }
  return total;
}

template <class Bits, class Update, class Ordering>
__device__ void reduce_in_block(Bits* cell, Update own, Ordering ordering) {
  const BlockPlace place;
  auto& stage = static_shared<StageFor<Bits>>();
  const Update warp_total = combine_lanes(own, place.lane, place.lanes_in_warp);
  if (place.lane == 0) stage.template of_warp<Bits>(place.warp) = warp_total.operand;
  const bool one_cell = stage.is_only_cell(place, cell);

  if (one_cell && place.thread < place.warps) {
    own =
        combine_lanes(Update{stage.template of_warp<Bits>(place.thread)}, place.lane, place.warps);
  }
  if (!one_cell || place.thread == 0) perform_fenced<Level::thread>(cell, own, ordering);
  __syncthreads();  // no thread's next access may overtake the update
}

template <Op op, class T, class... Options>
__device__ void block_reduce(T* cell, const T& value, Options... options) {
  if constexpr (Require<T, op>::value)
    reduce_in_block(as_bits(cell), make_operation<op>(value), ordering_of(options...));
}

}  // namespace atomcheck::detail
