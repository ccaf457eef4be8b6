//: [defaults]
//: type = "int"
//: op = "add"
//: arch = ["sm_86"]
//: collective = "warp"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "a tree"
//: function = "tree_add<16>"
//: arch = ["sm_61", "sm_86"]
//: [[subject]]
//: name = "a tree of 64 bits"
//: function = "tree_add<16>"
//: type = "unsigned long long"
//: [[subject]]
//: name = "a tree of doubles"
//: function = "tree_add<16>"
//: type = "double"
//: [[subject]]
//: name = "a tree of halves"
//: function = "half_tree_add"
//: type = "__half"
//: [[subject]]
//: name = "a butterfly and a loop"
//: function = "butterfly_max"
//: type = "float"
//: op = "max"
//: [[subject]]
//: name = "redux after a peek"
//: function = "redux_min"
//: type = "unsigned"
//: op = "min"
//: [[subject]]
//: name = "a scan"
//: function = "scan_add<1>"
//: [[subject]]
//: name = "CUB"
//: function = "cub_sum"
//: type = "float"
//: arch = ["sm_61", "sm_86"]
//: [[subject]]
//: name = "a tile"
//: function = "tile_xor"
//: type = "unsigned"
//: op = "xor"
//: [[subject]]
//: name = "two leaders"
//: function = "add_by_half_warps<16>"
//: [[subject]]
//: name = "a sum subtracted"
//: function = "tree_sub"
//: op = "sub"
//: [[subject]]
//: name = "by threadIdx"
//: function = "add_by_thread_index"
//: [[subject]]
//: name = "wrong: half a tree"
//: function = "tree_add<8>"
//: [[subject]]
//: name = "wrong: an inclusive scan"
//: function = "scan_add<0>"
//: [[subject]]
//: name = "wrong: counts lanes twice"
//: function = "add_by_half_warps<8>"
//: [[subject]]
//: name = "wrong: a mask without its caller"
//: function = "add_with_short_mask"
//: [[subject]]
//: name = "wrong: up meets down"
//: function = "add_up_meets_down"
//: [[subject]]
//: name = "slow and wrong: the leader gives up"
//: function = "add_giving_up"
//: type = "float"
//: [[subject]]
//: name = "wrong: an unsigned min"
//: function = "redux_min"
//: op = "min"
//: [[subject]]
//: name = "wrong: one lane never leaves"
//: function = "add_then_wait"
// Collectives of a whole warp on one address.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include <cub/warp/warp_reduce.cuh>

constexpr unsigned everyone = ~0u;

__device__ inline unsigned lane() {
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

template <int first, class T>
__device__ T tree_sum(T value) {
  for (int step = first; step != 0; step /= 2) value += __shfl_down_sync(everyone, value, step);
  return value;
}

template <int first, class T>
__device__ void tree_add(T* cell, T value) {
  value = tree_sum<first>(value);
  if (lane() == 0) atomicAdd(cell, value);
}

__device__ inline void half_tree_add(__half* cell, __half value) {
#if __CUDA_ARCH__ >= 700
  tree_add<16>(cell, value);
#endif
}

__device__ inline void tree_sub(int* cell, int value) {
  value = tree_sum<16>(unsigned(value));
  if (lane() == 0 && value != 0) atomicSub(cell, value);
}

__device__ inline void add_by_thread_index(int* cell, int value) {
  value = tree_sum<16>(unsigned(value));
  if (threadIdx.x % warpSize == 0) atomicAdd(cell, value);
}

__device__ inline void butterfly_max(float* cell, float value) {
#pragma unroll 1
  for (int step = 1; step < 32; step *= 2)
    value = fmaxf(value, __shfl_xor_sync(everyone, value, step));
  if (lane() != 31) return;
  for (int seen = *(int*)cell, old = ~seen; seen != old;) {
    old = seen;
    seen = atomicCAS((int*)cell, old, __float_as_int(fmaxf(__int_as_float(old), value)));
  }
}

template <class T>
__device__ void redux_min(T* cell, T value) {
#if __CUDA_ARCH__ >= 800
  const T least = __reduce_min_sync(everyone, unsigned(value));
  if (lane() == 0 && least < *(volatile T*)cell) atomicMin(cell, least);
#endif
}

template <unsigned exclusive>
__device__ int scan_add(int* cell, int value) {
  unsigned sum = value;
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned below = __shfl_up_sync(everyone, sum, step);
    if (lane() >= step) sum += below;
  }
  unsigned old = 0;
  if (lane() == 31) old = atomicAdd(cell, sum);
  return __shfl_sync(everyone, old, 31) + sum - exclusive * value;
}

__device__ inline void cub_sum(float* cell, float value) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ Reduce::TempStorage storage[32];
  const float sum = Reduce(storage[threadIdx.x / 32]).Sum(value);
  if (lane() == 0) atomicAdd(cell, sum);
}

__device__ inline void tile_xor(unsigned* cell, unsigned value) {
  namespace cg = cooperative_groups;
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  value = cg::reduce(tile, value, cg::bit_xor<unsigned>());
  if (tile.thread_rank() == 0) atomicXor(cell, value);
}

template <unsigned apart>
__device__ void add_by_half_warps(int* cell, int value) {
  unsigned sum = value;
  for (int step = 8; step != 0; step /= 2) sum += __shfl_xor_sync(everyone, sum, step, 16);
  if (lane() % apart == 0) atomicAdd(cell, sum);
}

__device__ inline int add_with_short_mask(int* cell, int value) {
  return atomicAdd(cell, __shfl_sync(everyone >> 1, value, lane()));
}

__device__ inline int add_up_meets_down(int* cell, int value) {
  value = lane() < 16 ? __shfl_down_sync(everyone, value, 16) : __shfl_up_sync(everyone, value, 16);
  return atomicAdd(cell, __shfl_xor_sync(everyone, value, 16));
}

__device__ inline void add_giving_up(float* cell, float value) {
  value = tree_sum<16>(value);
  if (lane() != 0) return;
#pragma unroll 1
  for (int seen = *(int*)cell, old = ~seen, tries = 0; seen != old && tries < 100000; ++tries) {
    old = seen;
    seen = atomicCAS((int*)cell, old, __float_as_int(__int_as_float(old) + value));
  }
}

__device__ inline void add_then_wait(int* cell, int value) {
  tree_add<16>(cell, value);
  if (lane() == 3 && value == 0x1234567) __syncwarp();
}
