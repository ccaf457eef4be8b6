// Lanes that aim at one cell apply their updates in lane order, in registers. Nothing is
// reassociated, so each lane gets the old value that it would have got by queueing alone.
#pragma once

#include "apply.cuh"
#include "lanes.cuh"

namespace atomcheck::detail {

// The cell's value once the lanes in `earlier` have updated `start`. The running value passes down
// each group one lane a step, which works for any update and any mask.
template <class Bits, class Update>
__device__ Bits fold_by_relay(unsigned lanes, unsigned earlier, Bits start, Update update) {
  const unsigned source = previous_lane(earlier);
  const int rank = __popc(earlier);
  Bits old = start;
#pragma unroll 1
  for (int step = 0; __any_sync(lanes, rank > step); ++step) {
    const Bits relayed = shuffle(lanes, rank == step ? update(old) : old, source);
    if (rank == step + 1) old = relayed;
  }
  return old;
}

// Whether the update has a neutral operand, and is cheap enough to be written out once per lane.
template <class Update>
inline constexpr bool can_broadcast = false;
template <Op op, class Format>
inline constexpr bool can_broadcast<Operation<op, Format>> =
    (op == Op::add || op == Op::mul) && sizeof(typename Format::Bits) <= 8 &&
    Format::kind != Kind::vector && !is_one_of<Format, E4M3, E5M2>;

template <Op op, class Format>
__device__ typename Format::Bits neutral_operand(Operation<op, Format>) {
  if constexpr (Format::kind == Kind::integer) {
    return op == Op::mul;
  } else {
    return op == Op::mul ? Format::one : Format::sign;
  }
}

// The cell's value once every `member` of a full warp has updated `start`. A hot cell takes one
// commit per round trip plus one fold, and here no shuffle waits for the step before it.
template <class Bits, class Update>
__device__ Bits fold_by_broadcast(bool member, Bits start, Update update) {
  const Bits operand = member ? update.operand : neutral_operand(update);
  Bits total = start;
#pragma unroll
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    total = Update{shuffle(full_warp, operand, lane)}(total);
  }
  return total;
}

// Whether the pending lanes are one group, long enough for the broadcast's fixed cost to pay.
__device__ inline bool is_one_crowd(unsigned lanes, unsigned pending, unsigned group) {
  constexpr int longest_relay = 6;
  return lanes == full_warp && __popc(pending) > longest_relay &&
         __any_sync(lanes, group == pending);
}

}  // namespace atomcheck::detail
