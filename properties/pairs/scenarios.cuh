//: [defaults]
//: arch = "sm_86"
//: flags = ["-std=c++17", "-DNDEBUG"]
//: expect = "pass"
//: grid = 3
//: block = 4
//: [[subject]]
//: name = "last block"
//: scenario = "sum_by_last_block<true>"
//: verify = "sum_is_whole"
//: [[subject]]
//: name = "last block with no fence"
//: scenario = "sum_by_last_block<false>"
//: verify = "sum_is_whole"
//: expect = "assertion"
//: [[subject]]
//: name = "a queue"
//: scenario = "push<12>"
//: setup = "empty_the_queue"
//: verify = "all_are_queued"
//: [[subject]]
//: name = "a queue that is too short"
//: scenario = "push<11>"
//: setup = "empty_the_queue"
//: expect = "assertion"
//: [[subject]]
//: name = "a divergent barrier"
//: scenario = "wait_for_each_other"
//: expect = "hang"
//: [[subject]]
//: name = "a slot that is given back"
//: scenario = "reuse_slot<true>"
//: [[subject]]
//: name = "a slot that is given back with no fence"
//: scenario = "reuse_slot<false>"
//: expect = "assertion"
// Right and wrong scenarios.
#include <cassert>

__device__ unsigned parts[3], arrived, sum;

template <bool releases>
__device__ void sum_by_last_block() {
  if (threadIdx.x != 0) return;
  parts[blockIdx.x] = blockIdx.x + 1;
  if (releases) __threadfence();
  if (atomicAdd(&arrived, 1) != gridDim.x - 1) return;
  __threadfence();
  sum = parts[0] + parts[1] + parts[2];
}

__device__ inline void sum_is_whole() {
  assert(sum == 6);
}

__device__ unsigned items[12], length = 99;

__device__ inline void empty_the_queue() {
  length = 0;
}

template <unsigned capacity>
__device__ void push() {
  const unsigned place = atomicAdd(&length, 1);
  assert(place < capacity);
  items[place] = 1U << (blockIdx.x * blockDim.x + threadIdx.x);
}

__device__ inline void all_are_queued() {
  unsigned threads = 0;
  for (const unsigned item : items) threads |= item;
  assert(threads == 0xfff);
}

__device__ volatile unsigned go;

__device__ inline void wait_for_each_other() {
  while (threadIdx.x == 0 && go == 0) {
  }
  __syncthreads();
  go = 1;
}

__device__ unsigned slot, is_free;

template <bool releases>
__device__ void reuse_slot() {
  if (threadIdx.x != 0) return;
  if (blockIdx.x == 0) {
    const unsigned taken = slot;
    if (releases) __threadfence();
    atomicExch(&is_free, 1);
    assert(taken == 0);
  } else if (atomicExch(&is_free, 0) == 1) {
    __threadfence();
    slot = 1;
  }
}
