// Lanes that aim at one cell apply their updates in lane order, in registers. Nothing is
// reassociated, so each lane gets the old value that it would have got by queueing alone.
#pragma once

#include "apply.cuh"
#include "lanes.cuh"

namespace atomcheck::detail {

// Whether the update is cheap enough to be repeated once per lane in straight-line code.
template <class Update>
inline constexpr bool unrolls = false;
template <Op op, class Format>
inline constexpr bool unrolls<Operation<op, Format>> =
    (op == Op::add || op == Op::mul) && Format::kind != Kind::pair;

// Passes the running value down each group, one lane a step. Works for any update and any mask.
template <class Bits, class Update>
__device__ Bits fold_by_relay(unsigned lanes, unsigned earlier, Bits start, Update update) {
  const unsigned source = earlier != 0 ? highest_lane(earlier) : lane_id();
  const int rank = __popc(earlier);
  Bits old = start;
#pragma unroll 1
  for (int step = 0; __any_sync(lanes, rank > step); ++step) {
    const Bits relayed = shuffle(lanes, rank == step ? update(old) : old, source);
    if (rank == step + 1) old = relayed;
  }
  return old;
}

// Each lane applies all earlier operands itself. No shuffle waits for a result, so a step costs
// one arithmetic latency; a hot cell takes one commit per round trip plus this fold.
template <class Bits, class Update>
__device__ Bits fold_by_broadcast(unsigned earlier, Bits start, Update update) {
  Bits old = start;
#pragma unroll
  for (unsigned lane = 0; lane + 1 < warp_size; ++lane) {
    const Update theirs{shuffle(full_warp, update.operand, lane)};
    if (earlier >> lane & 1) old = theirs(old);
  }
  return old;
}

// Whether a group is long enough for fold_by_broadcast's fixed cost to pay.
__device__ inline bool is_crowded(unsigned lanes, unsigned earlier) {
  constexpr int longest_relay = 3;
  return lanes == full_warp && __any_sync(lanes, __popc(earlier) > longest_relay);
}

// The cell's value once the lanes in `earlier` have updated `start`.
template <class Bits, class Update>
__device__ Bits fold(unsigned lanes, unsigned earlier, bool crowded, Bits start, Update update) {
  if constexpr (unrolls<Update>) {
    if (crowded) return fold_by_broadcast(earlier, start, update);
  }
  return fold_by_relay(lanes, earlier, start, update);
}

}  // namespace atomcheck::detail
