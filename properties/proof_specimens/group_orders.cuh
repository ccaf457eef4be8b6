//: [defaults]
//: type = "unsigned"
//: op = "add"
//: order = "acq_rel"
//: arch = ["sm_86"]
//: space = "global"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "fences inside barriers"
//: function = "ordered_add<Fault::none>"
//: [[subject]]
//: name = "an ordered atomic inside barriers"
//: function = "ordered_add<Fault::none, true>"
//: [[subject]]
//: name = "wrong: no barrier before"
//: function = "ordered_add<Fault::no_barrier_before>"
//: [[subject]]
//: name = "wrong: no barrier before an ordered atomic"
//: function = "ordered_add<Fault::no_barrier_before, true>"
//: [[subject]]
//: name = "wrong: no barrier after"
//: function = "ordered_add<Fault::no_barrier_after>"
//: [[subject]]
//: name = "wrong: releases before the barrier"
//: function = "ordered_add<Fault::early_release>"
//: [[subject]]
//: name = "wrong: acquires after the barrier"
//: function = "ordered_add<Fault::late_acquire>"
//: [[subject]]
//: name = "wrong: no acquire"
//: function = "ordered_add<Fault::no_acquire>"
//: [[subject]]
//: name = "wrong: followers return before the release"
//: function = "add_and_leave"
//: order = "release"
// A leader that releases and acquires for its group.
#include <cuda/atomic>

enum class Fault {
  none,
  no_barrier_before,
  no_barrier_after,
  early_release,
  late_acquire,
  no_acquire
};

template <Fault fault, bool is_ordered = false>
__device__ unsigned ordered_add(unsigned* cell, unsigned value) {
  const unsigned peers = __match_any_sync(__activemask(), size_t(cell));
  const int lane = threadIdx.x % 32, leader = __ffs(peers) - 1;
  unsigned sum = 0, before = 0, old = 0;
  for (unsigned left = peers; left != 0; left &= left - 1) {
    if (__ffs(left) - 1 == lane) before = sum;
    sum += __shfl_sync(peers, value, __ffs(left) - 1);
  }
  if (fault == Fault::early_release && lane == leader) __threadfence();
  if (fault != Fault::no_barrier_before) __syncwarp(peers);
  if (is_ordered && lane == leader) {
    old = cuda::atomic_ref<unsigned, cuda::thread_scope_device>(*cell).fetch_add(
        sum, cuda::memory_order_acq_rel);
  } else if (lane == leader) {
    if (fault != Fault::early_release) __threadfence();
    old = atomicAdd(cell, sum);
    if (fault != Fault::late_acquire && fault != Fault::no_acquire) __threadfence();
  }
  if (fault != Fault::no_barrier_after) __syncwarp(peers);
  if (fault == Fault::late_acquire && lane == leader) __threadfence();
  return __shfl_sync(peers, old, leader) + before;
}

__device__ inline void add_and_leave(unsigned* cell, unsigned value) {
  const unsigned peers = __match_any_sync(__activemask(), size_t(cell));
  const unsigned sum = __reduce_add_sync(peers, value);
  __syncwarp(peers);
  if (threadIdx.x % 32 != __ffs(peers) - 1) return;
  __threadfence();
  atomicAdd(cell, sum);
}
