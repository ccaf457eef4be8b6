// Lanes that aim at one cell combine their operands in a tree, and the last of them commits.
#pragma once

#include "fetch.cuh"

namespace atomcheck::detail {

// This lane's operand, combined with those of the `earlier` lanes of its group. Each step doubles
// the stretch that a lane has combined, and `source` is the lane where the next stretch ends.
template <class Update>
__device__ Update combine_with_earlier(unsigned lanes, unsigned earlier, Update total) {
  const unsigned lane = lane_id();
  unsigned source = previous_lane(earlier);
#pragma unroll
  for (unsigned stretch = 1; stretch < warp_size; stretch *= 2) {
    if (!__any_sync(lanes, source != lane)) break;
    const auto theirs = shuffle(lanes, total.operand, source);
    const unsigned their_source = shuffle(lanes, source, source);
    if (source != lane) total.operand = total(theirs);
    source = their_source == source ? lane : their_source;
  }
  return total;
}

// The same where the `rank` lanes right below this one are the earlier lanes of its group.
template <class Update>
__device__ Update combine_run(unsigned lanes, unsigned rank, Update total) {
#pragma unroll
  for (unsigned stretch = 1; stretch < warp_size; stretch *= 2) {
    const auto theirs = shuffle_up(lanes, total.operand, stretch);
    if (rank >= stretch) total.operand = total(theirs);
  }
  return total;
}

// The last lane of a full warp gets all operands combined: from sm_80 on, by one instruction.
template <Op op, class Format>
__device__ Operation<op, Format> combine_warp(Operation<op, Format> own) {
#if __CUDA_ARCH__ >= 800
  using Bits = typename Format::Bits;
  if constexpr (Format::kind == Kind::integer && sizeof(Bits) <= 4) {
    using Word = Conditional<Format::is_signed, int, unsigned>;
    const Word word = bit_cast<typename Format::Value>(own.operand);
    if constexpr (op == Op::add) return {Bits(__reduce_add_sync(full_warp, word))};
    if constexpr (is_min<op>) return {Bits(__reduce_min_sync(full_warp, word))};
    if constexpr (is_max<op>) return {Bits(__reduce_max_sync(full_warp, word))};
  }
#endif
  return combine_run(full_warp, lane_id(), own);
}

// The lanes from the last of `heads` at or below this one, up to the next.
__device__ inline unsigned run_around(unsigned lane, unsigned heads) {
  const unsigned through = lanes_below(lane) << 1 | 1;
  const unsigned later = heads & ~through;
  return ~lanes_below(highest_lane(heads & through)) & (later - 1) & ~later;
}

// Lanes that share this lane's address. A vote for each bit of a hash finds them in a fraction of
// the time that `match` takes on distinct addresses. A lane that loses a collision goes alone.
__device__ inline unsigned group_by_hash(unsigned lanes, Bits64 key) {
  constexpr int hash_bits = 8;
  const unsigned hash = static_cast<unsigned>(key) * 0x9e3779b9;
  unsigned peers = lanes;
#pragma unroll
  for (int bit = 0; bit < hash_bits; ++bit) peers &= lanes_with_own_sign(lanes, hash << bit);
  const bool same = shuffle(lanes, key, highest_lane(peers)) == key;
  const unsigned agreeing = __ballot_sync(lanes, same);
  return same ? peers & agreeing : 1u << lane_id();
}

// Whether a full warp's cells lie in a few rows that do not seem to repeat. Each row is then one
// request to memory, and grouping could save next to nothing.
__device__ inline bool lies_in_rows(unsigned key, unsigned previous, unsigned cell_size) {
  constexpr int most_rows = 8;
  return __popc(__ballot_sync(full_warp, key - previous != cell_size)) <= most_rows &&
         count_lanes_with_key_of(0, key) == 1;
}

// Calls `commit` with the group's lanes and its combined update, in the group's last lane.
template <class Update, class Ordering, class Commit>
__device__ void commit_per_group(unsigned lanes, const void* address, Update update,
                                 Ordering ordering, Commit commit) {
  const unsigned lane = lane_id();
  const Bits64 key = address_of(address);
  const Bits64 previous = shuffle_up(lanes, key, 1);
  unsigned group;
  if (lanes == full_warp && __all_sync(full_warp, previous <= key)) {
    const unsigned heads = __ballot_sync(full_warp, previous != key) | 1;
    group = run_around(lane, heads);
    if (heads == 1)
      update = combine_warp(update);
    else if (heads != full_warp)
      update = combine_run(full_warp, __popc(group & lanes_below(lane)), update);
  } else if (lanes == full_warp && lies_in_rows(key, previous, sizeof update.operand)) {
    group = 1u << lane;
  } else {
    group = group_by_hash(lanes, key);
    update = combine_with_earlier(lanes, group & lanes_below(lane), update);
  }
  if (ordering.releases) __syncwarp(lanes);
  if (group >> lane == 1) commit(group, update);
  __syncwarp(lanes);  // no lane's next access may overtake the update
}

// The only native 16-bit add is that of a whole word, and it is exact when both halves take part.
template <class Format, class Ordering>
__device__ void reduce_halves(unsigned lanes, Bits16* cell, Bits16 operand, Ordering ordering) {
  const Slot<Bits16, Ordering, unsigned> slot(cell, ordering);
  const Operation<Op::add, Pair<Format>> pair{
      slot.replace(join(Format::sign, Format::sign), operand)};
  const unsigned high_lanes = __ballot_sync(lanes, address_of(cell) & 2);
  commit_per_group(lanes, slot.address(), pair, ordering,
                   [&](unsigned group, decltype(pair) total) {
                     if ((group & high_lanes) != 0 && (group & ~high_lanes) != 0) {
                       perform_fenced<Level::group>(slot.address(), total, ordering);
                     } else {
                       const Operation<Op::add, Format> half{slot.extract(total.operand)};
                       perform_fenced<Level::group>(cell, half, ordering);
                     }
                   });
}

// A float min or max combines as the maximum of ranks, which takes one instruction a step.
template <class Bits, Op op, class Format, class Ordering>
__device__ void reduce_ranks(unsigned lanes, Bits* cell, Operation<op, Format> operation,
                             Ordering ordering) {
  using Ranks = Ranking<op, Format>;
  using Highest = Operation<Op::max, Integer<Bits>>;
  commit_per_group(lanes, cell, Highest{Ranks::rank(operation.operand)}, ordering,
                   [&](unsigned, Highest total) {
                     const Operation<op, Format> best{Ranks::bits(total.operand)};
                     perform_fenced<Level::group>(cell, best, ordering);
                   });
}

template <class Bits, Op op, class Format>
__device__ bool goes_alone(Bits* cell, Operation<op, Format>) {
  constexpr bool native_in_shared =
      is_bitwise<op> || (op == Op::add && sizeof(Bits) == 4 && Format::kind == Kind::integer);
  if constexpr (native_in_shared || (is_extremum<op> && sizeof(Bits) >= 4)) {
    return __isShared(cell);
  } else {
    // Where each miss costs a trip round our own loop, a few lanes on a cell are worth grouping.
    constexpr bool retries_cheaply = is_extremum<op> || (op == Op::add && sizeof(Bits) >= 4);
    constexpr int few = sizeof(Bits) < 4 ? 4 : 3;
    return is_sparse_in_shared(cell, retries_cheaply ? large_crowd : few);
  }
}

template <class Bits, Op op, class Format, class Ordering>
__device__ void reduce_in_warp(Bits* cell, Operation<op, Format> operation, Ordering ordering) {
  if (!goes_alone(cell, operation)) {
    const unsigned lanes = __activemask();
    if (have_one_ordering(lanes, ordering)) {
      if constexpr (op == Op::add && is_one_of<Format, F16, BF16>) {
        return reduce_halves<Format>(lanes, cell, operation.operand, ordering);
      } else if constexpr (is_extremum<op> && Format::kind == Kind::floating) {
        return reduce_ranks(lanes, cell, operation, ordering);
      } else {
        return commit_per_group(lanes, cell, operation, ordering,
                                [&](unsigned, Operation<op, Format> total) {
                                  perform_fenced<Level::group>(cell, total, ordering);
                                });
      }
    }
  }
  perform_fenced<Level::thread>(cell, operation, ordering);
}

template <Op op, class T, class... Options>
__device__ void warp_reduce(T* cell, const T& value, Options... options) {
  if constexpr (Require<T, op>::value)
    reduce_in_warp(as_bits(cell), make_operation<op>(value), ordering_of(options...));
}

}  // namespace atomcheck::detail
