// Confirms that the calls on a cell form one chain of values, in an order in which they can have
// run. The rule is that of judge/chains.h. Here each call has a thread, which looks at all others.
#pragma once

#include "launch/implicit_abi.h"

namespace atomcheck::gpu {

// It has no initialisers, because it lives in shared memory.
struct ChainCall {
  Bits old;
  Bits stored;
  std::uint32_t thread;
  std::uint32_t start;  // both 0 if the case is not timed
  std::uint32_t end;

  __device__ bool changes() const { return stored != old; }
};

// A block's shared memory. Its threads are the calls, cell by cell and in the order of their turns.
class Chains {
 public:
  // Every thread of the block must call. The chain holds if all of a cell's threads get true.
  __device__ bool confirm(const ChainCall& own, std::uint32_t calls_per_cell, Bits initial,
                          Bits final) {
    const Range cell(calls_per_cell);
    calls_[threadIdx.x] = own;
    __syncthreads();

    std::uint32_t next = none;
    std::uint32_t first = none;
    std::uint32_t changes = 0;
    for (std::uint32_t other = cell.begin; other < cell.end; ++other) {
      const ChainCall& call = calls_[other];
      if (!call.changes()) continue;
      ++changes;
      if (call.old == own.stored) next = other;
      if (call.old == initial) first = other;
    }
    next_[threadIdx.x] = next;
    __syncthreads();

    // In a cycle, the count runs out while there is still a next change.
    std::uint32_t last = threadIdx.x;
    std::uint32_t later = 0;
    for (; later < changes && next_[last] != none; ++later) last = next_[last];
    const bool leads_to_final = next_[last] == none && calls_[last].stored == final;
    // If the first change has all the others after it, each of them is in the chain once.
    const bool starts_right = changes == 0
                                  ? initial == final
                                  : first != none && (first != threadIdx.x || later + 1 == changes);
    stages_[threadIdx.x] = 2 * (changes - later) - (own.changes() ? 1 : 0);
    __syncthreads();

    return leads_to_final && starts_right && own.start <= own.end && keeps_order(own, cell);
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  // The bounds hold whatever a stray write has done to the header.
  struct Range {
    __device__ explicit Range(std::uint32_t calls)
        : begin(threadIdx.x & (0 - calls)), end(min(begin + calls, blockDim.x)) {}

    std::uint32_t begin;
    std::uint32_t end;
  };

  // No call that must come after this thread's may have an earlier stage.
  __device__ bool keeps_order(const ChainCall& own, const Range& cell) const {
    const std::uint32_t stage = stages_[threadIdx.x];
    bool is_kept = true;
    for (std::uint32_t other = cell.begin; other < cell.end; ++other) {
      const ChainCall& call = calls_[other];
      const bool is_later_round = call.thread == own.thread && other > threadIdx.x;
      if (is_later_round) is_kept &= own.end <= call.start;
      if (is_later_round || own.end < call.start) is_kept &= stage <= stages_[other];
    }
    return is_kept;
  }

  ChainCall calls_[launch::implicit_kernel_threads];
  // For each call, the change that replaced what it left.
  std::uint32_t next_[launch::implicit_kernel_threads];
  // 2k for a call that leaves the cell's kth value as it is, and 2k + 1 for one that replaces it.
  std::uint32_t stages_[launch::implicit_kernel_threads];
};

}  // namespace atomcheck::gpu
