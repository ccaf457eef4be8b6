//: [defaults]
//: type = "unsigned"
//: op = "add"
//: arch = ["sm_86"]
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "match and redux"
//: function = "matched_add<Whole>"
//: [[subject]]
//: name = "a loop over peers"
//: function = "peer_max"
//: type = "long long"
//: op = "max"
//: [[subject]]
//: name = "a tree of peers"
//: function = "peer_tree_add"
//: type = "double"
//: [[subject]]
//: name = "old values by rank"
//: function = "ranked_add<true>"
//: [[subject]]
//: name = "one address a round"
//: function = "add_by_rounds"
//: arch = ["sm_61", "sm_86"]
//: [[subject]]
//: name = "all on one address, or alone"
//: function = "add_if_all_match"
//: [[subject]]
//: name = "labelled groups"
//: function = "group_add"
//: [[subject]]
//: name = "groups and a scan"
//: function = "group_fetch_add"
//: [[subject]]
//: name = "a retry loop for the group"
//: function = "add_together<true>"
//: [[subject]]
//: name = "equal operands times their count"
//: function = "add_equal_values<0>"
//: [[subject]]
//: name = "a float sum from zero"
//: function = "add_from_zero<0>"
//: type = "float"
//: [[subject]]
//: name = "wrong: matches low bits"
//: function = "matched_add<LowBits>"
//: [[subject]]
//: name = "wrong: lane 0 leads"
//: function = "add_led_by_lane_zero"
//: [[subject]]
//: name = "wrong: all return the same"
//: function = "ranked_add<false>"
//: [[subject]]
//: name = "wrong: asks twice who is active"
//: function = "add_asking_twice"
//: [[subject]]
//: name = "wrong: a full mask"
//: function = "add_with_full_mask"
//: [[subject]]
//: name = "wrong: three lanes"
//: function = "add_wrong_for_three"
//: [[subject]]
//: name = "wrong: the group never reloads"
//: function = "add_together<false>"
//: [[subject]]
//: name = "wrong: another lane's old peek"
//: function = "max_by_early_peek"
//: op = "max"
//: [[subject]]
//: name = "wrong: nearly equal operands"
//: function = "add_equal_values<1>"
//: [[subject]]
//: name = "wrong: a float sum from the least subnormal"
//: function = "add_from_zero<1>"
//: type = "float"
//: [[subject]]
//: name = "wrong: a void call skips for an old peek"
//: function = "void_max_by_early_peek"
//: op = "max"
//: [[subject]]
//: name = "wrong: the last lane sleeps for ever"
//: function = "add_after_a_sleep"
// Aggregation for any lanes on any addresses.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__device__ inline int lane() {
  int id;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ inline int first_of(unsigned lanes) {
  return __ffs(lanes) - 1;
}

template <class T>
__device__ T sum_over(unsigned mask, unsigned peers, T value) {
  T sum = 0;
  for (; peers != 0; peers &= peers - 1) sum += __shfl_sync(mask, value, first_of(peers));
  return sum;
}

__device__ inline void add_by_rounds(unsigned* cell, unsigned value) {
  const unsigned active = __activemask();
  for (unsigned left = active; left != 0;) {
    const bool same = __shfl_sync(active, size_t(cell), first_of(left)) == size_t(cell);
    const unsigned peers = __ballot_sync(active, same), sum = sum_over(active, peers, value);
    if (lane() == first_of(left)) atomicAdd(cell, sum);
    left &= ~peers;
  }
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800

using Whole = size_t;
using LowBits = unsigned;

template <class Key = Whole>
__device__ unsigned peers_at(const void* cell) {
  return __match_any_sync(__activemask(), Key(size_t(cell)));
}

template <class Key>
__device__ void matched_add(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at<Key>(cell), sum = __reduce_add_sync(peers, value);
  if (lane() == first_of(peers)) atomicAdd(cell, sum);
}

__device__ inline void peer_max(long long* cell, long long value) {
  const unsigned peers = peers_at(cell);
  long long most = value;
  for (unsigned left = peers; left != 0; left &= left - 1) {
    most = max(most, __shfl_sync(peers, value, first_of(left)));
  }
  if (lane() == 31 - __clz(peers)) atomicMax(cell, most);
}

__device__ inline void peer_tree_add(double* cell, double value) {
  const unsigned active = __activemask(), peers = __match_any_sync(active, size_t(cell));
  int rank = __popc(peers & ((1u << lane()) - 1));
  for (unsigned above = peers & ~1u << lane(); __any_sync(active, above); rank /= 2) {
    const double next = __shfl_sync(active, value, first_of(above));
    if (above != 0) value += next;
    above &= __ballot_sync(active, rank % 2 == 0);
  }
  if (lane() == first_of(peers)) atomicAdd(cell, value);
}

template <bool ranked>
__device__ unsigned ranked_add(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell);
  unsigned sum = 0, before = 0, old = 0;
  for (unsigned left = peers; left != 0; left &= left - 1) {
    if (ranked && first_of(left) == lane()) before = sum;
    sum += __shfl_sync(peers, value, first_of(left));
  }
  if (lane() == first_of(peers)) old = atomicAdd(cell, sum);
  return __shfl_sync(peers, old, first_of(peers)) + before;
}

__device__ inline void add_if_all_match(unsigned* cell, unsigned value) {
  const unsigned active = __activemask();
  int all_match;
  __match_all_sync(active, size_t(cell), &all_match);
  if (all_match) value = __reduce_add_sync(active, value);
  if (!all_match || lane() == first_of(active)) atomicAdd(cell, value);
}

__device__ inline void group_add(unsigned* cell, unsigned value) {
  const auto group = cg::labeled_partition(cg::coalesced_threads(), size_t(cell));
  const unsigned sum = cg::reduce(group, value, cg::plus<unsigned>());
  if (group.thread_rank() == 0) atomicAdd(cell, sum);
}

__device__ inline unsigned group_fetch_add(unsigned* cell, unsigned value) {
  const auto group = cg::labeled_partition(cg::coalesced_threads(), size_t(cell));
  const unsigned sum = cg::inclusive_scan(group, value), last = group.size() - 1;
  const unsigned old = group.thread_rank() == last ? atomicAdd(cell, sum) : 0;
  return group.shfl(old, last) + sum - value;
}

template <bool reloads>
__device__ void add_together(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell), sum = sum_over(peers, peers, value);
  unsigned old = __shfl_sync(peers, *cell, first_of(peers));
  for (;;) {
    unsigned seen = 0;
    if (lane() == first_of(peers)) seen = atomicCAS(cell, old, old + sum);
    seen = __shfl_sync(peers, seen, first_of(peers));
    if (seen == old) return;
    if (reloads) old = seen;
  }
}

__device__ inline void add_led_by_lane_zero(unsigned* cell, unsigned value) {
  const unsigned sum = __reduce_add_sync(peers_at(cell), value);
  if (lane() == 0) atomicAdd(cell, sum);
}

__device__ inline void add_asking_twice(unsigned* cell, unsigned value) {
  const unsigned sum = __reduce_add_sync(peers_at(cell), value);
  if (lane() == first_of(peers_at(cell))) atomicAdd(cell, sum);
}

__device__ inline void add_with_full_mask(unsigned* cell, unsigned value) {
  const unsigned peers = __match_any_sync(~0u, size_t(cell)), sum = __reduce_add_sync(peers, value);
  if (lane() == first_of(peers)) atomicAdd(cell, sum);
}

__device__ inline void add_wrong_for_three(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell), sum = __reduce_add_sync(peers, value);
  if (lane() == first_of(peers)) atomicAdd(cell, sum + (peers == 0x40000404));
}

__device__ inline unsigned max_by_early_peek(unsigned* cell, unsigned value) {
  const unsigned mine = *(volatile unsigned*)cell, peers = peers_at(cell);
  const unsigned seen = __shfl_sync(peers, mine, first_of(peers));
  return seen >= value ? seen : atomicMax(cell, value);
}

__device__ inline void void_max_by_early_peek(unsigned* cell, unsigned value) {
  max_by_early_peek(cell, value);
}

template <unsigned ignored>
__device__ unsigned add_equal_values(unsigned* cell, unsigned value) {
  const unsigned peers = __match_any_sync(peers_at(cell), value >> ignored);
  const unsigned old = lane() == first_of(peers) ? atomicAdd(cell, value * __popc(peers)) : 0;
  return __shfl_sync(peers, old, first_of(peers)) + value * __popc(peers & ((1u << lane()) - 1));
}

template <unsigned start>
__device__ void add_from_zero(float* cell, float value) {
  const unsigned peers = peers_at(cell);
  float sum = __uint_as_float(start);
  for (unsigned left = peers; left != 0; left &= left - 1)
    sum += __shfl_sync(peers, value, first_of(left));
  if (lane() != first_of(peers)) return;
  for (int seen = *(int*)cell, old = ~seen; seen != old;) {
    old = seen;
    seen = atomicCAS((int*)cell, old, __float_as_int(__int_as_float(old) + sum));
  }
}

__device__ inline void add_after_a_sleep(unsigned* cell, unsigned value) {
  const bool has_company = __popc(peers_at(cell)) > 1;
  do __nanosleep(20);
  while (lane() == 31 && has_company);
  __syncwarp(1u << lane());
  atomicAdd(cell, value);
}

#endif
