// Confirms that the calls on a cell form one chain of values, in an order in which they can have
// run. The rule is that of judge/chains.h. Here each call has a thread, which looks at all others.
#pragma once

#include "launch/implicit_abi.h"

namespace atomcheck::gpu {

struct ChainCall {
  Bits old = 0;
  Bits stored = 0;
  std::uint32_t thread = 0;
  std::uint32_t start = 0;  // both 0 if the case is not timed
  std::uint32_t end = 0;

  __device__ bool changes() const { return stored != old; }
};

// A block's shared memory. Its threads are the calls, cell by cell and in the order of their turns.
class Chains {
 public:
  // Every thread of the block must call. The chain holds if all of a cell's threads get true.
  __device__ bool confirm(const ChainCall& own, std::uint32_t calls_per_cell, Bits initial,
                          Bits final) {
    const Range cell(calls_per_cell);
    entries_[threadIdx.x] = {own.old, own.stored, own.thread, own.start, own.end};
    __syncthreads();

    std::uint32_t next = none;
    std::uint32_t first = none;
    std::uint32_t changes = 0;
    for (std::uint32_t other = cell.begin; other < cell.end; ++other) {
      const Entry& entry = entries_[other];
      if (entry.stored == entry.old) continue;
      ++changes;
      if (entry.old == own.stored) next = other;
      if (entry.old == initial) first = other;
    }
    entries_[threadIdx.x].next = next;
    __syncthreads();

    // In a cycle, the count runs out while there is still a next change.
    std::uint32_t last = threadIdx.x;
    std::uint32_t later = 0;
    for (; later < changes && entries_[last].next != none; ++later) last = entries_[last].next;
    const bool leads_to_final = entries_[last].next == none && entries_[last].stored == final;
    // If the first change has all the others after it, each of them is in the chain once.
    const bool starts_right = changes == 0
                                  ? initial == final
                                  : first != none && (first != threadIdx.x || later + 1 == changes);
    entries_[threadIdx.x].stage = 2 * (changes - later) - (own.changes() ? 1 : 0);
    __syncthreads();

    return leads_to_final && starts_right && own.start <= own.end && keeps_order(cell);
  }

 private:
  static constexpr std::uint32_t none = ~0U;

  struct Entry {
    Bits old;
    Bits stored;
    std::uint32_t thread;
    std::uint32_t start;
    std::uint32_t end;
    std::uint32_t next;   // the change that replaced what this call left
    std::uint32_t stage;  // 2k if it leaves the cell's kth value as it is, 2k + 1 if it replaces it
  };

  // The bounds hold whatever a stray write has done to the header.
  struct Range {
    __device__ explicit Range(std::uint32_t calls)
        : begin(threadIdx.x & (0 - calls)), end(min(begin + calls, blockDim.x)) {}

    std::uint32_t begin;
    std::uint32_t end;
  };

  // No call that must come after this thread's may have an earlier stage.
  __device__ bool keeps_order(const Range& cell) const {
    const Entry own = entries_[threadIdx.x];
    bool is_kept = true;
    for (std::uint32_t other = cell.begin; other < cell.end; ++other) {
      const Entry& entry = entries_[other];
      const bool is_later_round = entry.thread == own.thread && other > threadIdx.x;
      if (is_later_round) is_kept &= own.end <= entry.start;
      if (is_later_round || own.end < entry.start) is_kept &= own.stage <= entry.stage;
    }
    return is_kept;
  }

  Entry entries_[launch::implicit_kernel_threads];
};

}  // namespace atomcheck::gpu
