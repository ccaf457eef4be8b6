// Applies a block's operands in thread order, commits once, and gives each thread its old value.
#pragma once

#include "block_stage.cuh"
#include "warp_reduce.cuh"

namespace atomcheck::detail {

// Operands are read a batch ahead of their use, so one more batch than the block's must be
// readable.
inline constexpr unsigned fold_batch = 8;

template <class Bits, unsigned block_threads>
struct BlockStorage {
  static_assert(block_threads <= max_block_threads, "atomcheck: no block has so many threads");
  StageFor<Bits> stage;
  alignas(16) Bits operands[block_threads + fold_batch];
};

// Whether operands may be combined first with no change to any result.
template <Op op, class Format>
inline constexpr bool associates_exactly =
    is_extremum<op> || is_bitwise<op> || op == Op::exchange ||
    ((op == Op::add || op == Op::mul) && Format::kind == Kind::integer);

// What the lanes below this one make of `start`, given each lane's running total.
template <class Bits, class Update>
__device__ Bits before_lane(unsigned lanes, unsigned lane, Bits start, Update running) {
  const Update earlier{shuffle(lanes, running.operand, lane == 0 ? 0 : lane - 1)};
  return lane == 0 ? start : earlier(start);
}

// A parallel scan, and one ordinary update with the total.
template <class Stage, class Bits, class Update, class Ordering>
__device__ Bits fetch_by_scan(Stage& stage, const BlockPlace& place, Bits* cell, Update own,
                              Ordering ordering) {
  const unsigned lanes = first_lanes(place.lanes_in_warp);
  const Update running = combine_run(lanes, place.lane, own);
  if (place.lane + 1 == place.lanes_in_warp)
    stage.template of_warp<Bits>(place.warp) = running.operand;
  if (!stage.is_only_cell(place, cell)) return perform_fenced<Level::warp>(cell, own, ordering);

  if (place.thread < place.warps) {
    const unsigned warps = first_lanes(place.warps);
    const unsigned last = place.warps - 1;
    Bits& entry = stage.template of_warp<Bits>(place.thread);
    const Update total = combine_run(warps, place.lane, Update{entry});
    Bits old{};
    if (place.thread == last) old = perform_fenced<Level::thread>(cell, total, ordering);
    entry = before_lane(warps, place.lane, shuffle(warps, old, last), total);
  }
  __syncthreads();
  return before_lane(lanes, place.lane, stage.template of_warp<Bits>(place.warp), running);
}

// Runs `value` through all operands, and notes what each warp starts from. A hot cell takes one
// commit per round trip plus one fold, so no step may wait for a load.
template <class Update, class Stage, class Bits>
__device__ Bits fold_block(Stage& stage, const BlockPlace& place, const Bits* operands,
                           Bits value) {
  struct alignas(sizeof(Bits) == 1 ? 8 : 16) Batch {
    Bits operands[fold_batch];
  };
  const unsigned full_warps = place.threads / warp_size;
  const Batch* batches = reinterpret_cast<const Batch*>(operands);
  Batch next = *batches;
#pragma unroll 1
  for (unsigned warp = 0; warp < full_warps; ++warp) {
    stage.template of_warp<Bits>(warp) = value;
#pragma unroll(Update::op == Op::div ? 1 : warp_size / fold_batch)
    for (unsigned done = 0; done < warp_size; done += fold_batch) {
      const Batch batch = next;
      next = *++batches;
#pragma unroll
      for (unsigned i = 0; i < fold_batch; ++i) value = Update{batch.operands[i]}(value);
    }
  }
  if (full_warps < place.warps) stage.template of_warp<Bits>(full_warps) = value;
#pragma unroll 1
  for (unsigned thread = full_warps * warp_size; thread < place.threads; ++thread) {
    value = Update{operands[thread]}(value);
  }
  return value;
}

// Each rounding depends on the cell's value, so thread 0 folds all operands anew for each attempt.
template <class Stage, class Bits, class Update, class Ordering>
__device__ Bits fetch_by_fold(Stage& stage, Bits* operands, const BlockPlace& place, Bits* cell,
                              Update own, Ordering ordering) {
  operands[place.thread] = own.operand;
  if (!stage.is_only_cell(place, cell)) return perform_fenced<Level::warp>(cell, own, ordering);

  if (place.thread == 0) {
    const auto fold = [&](Bits old) { return fold_block<Update>(stage, place, operands, old); };
    fenced(ordering, [&] { return update_loop(cell, fold, ordering); });
  }
  __syncthreads();
  Bits old = stage.template of_warp<Bits>(place.warp);
#pragma unroll 4
  for (unsigned thread = place.warp * warp_size; thread < place.thread; ++thread) {
    old = Update{operands[thread]}(old);
  }
  return old;
}

template <class Stage, class Bits, Op op, class Format, class Ordering>
__device__ Bits fetch_in_block(Stage& stage, [[maybe_unused]] void* operands, Bits* cell,
                               Operation<op, Format> own, Ordering ordering) {
  Bits old;
  if constexpr (associates_exactly<op, Format>) {
    old = fetch_by_scan(stage, BlockPlace{}, cell, own, ordering);
  } else if constexpr (Format::kind == Kind::vector && sizeof(Bits) == 16) {
    old = by_halves(cell, own, [&](HalfOf<Bits>* half, Operation<op, typename Format::Half> part) {
      return fetch_in_block(stage, operands, half, part, ordering);
    });
  } else {
    old = fetch_by_fold(stage, static_cast<Bits*>(operands), BlockPlace{}, cell, own, ordering);
  }
  __syncthreads();  // the storage is free again, and no thread's next access overtakes an update
  return old;
}

template <Op op, class T, unsigned block_threads, class... Options>
__device__ T block_fetch(T* cell, const T& value, BlockStorage<BitsOf<T>, block_threads>* storage,
                         Options... options) {
  if constexpr (Require<T, op>::value) {
    if (BlockPlace{}.threads > block_threads) __trap();
    return bit_cast<T>(fetch_in_block(storage->stage, storage->operands, as_bits(cell),
                                      make_operation<op>(value), ordering_of(options...)));
  } else {
    __builtin_unreachable();
  }
}

// Without the caller's storage.
template <Op op, class T, class... Options>
__device__ T block_fetch(T* cell, const T& value, Options... options) {
  if constexpr (Require<T, op>::value) {
    const auto own = make_operation<op>(value);
    using Update = decltype(own);
    constexpr unsigned threads =
        associates_exactly<Update::op, typename Update::Format> ? 0 : max_block_threads;
    auto& storage = static_shared<BlockStorage<BitsOf<T>, threads>>();
    return bit_cast<T>(fetch_in_block(storage.stage, storage.operands, as_bits(cell), own,
                                      ordering_of(options...)));
  } else {
    __builtin_unreachable();
  }
}

}  // namespace atomcheck::detail
