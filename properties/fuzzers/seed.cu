// Compiled to PTX, as the PTX fuzzer's seeds: two specimens, and what else nvcc puts in a module.

#include <cassert>

#include "../properties/specimens/half_max_16_bit_cas.cuh"
#include "../properties/specimens/lock_released_after_loop.cuh"

__constant__ short weights[3] = {1, -2, 3};
__device__ const short* first_weight = weights;
extern __shared__ float staged[];

__device__ __noinline__ double scaled(double value, int which) {
  assert(which >= 0);
  return value / weights[which] + *first_weight;
}

__device__ double (*scale)(double, int) = scaled;

__global__ void locked(int* cell, float value) {
  staged[threadIdx.x] = __shfl_xor_sync(~0U, value, 1);
  __syncthreads();
  locked_add(cell, scale(staged[0], threadIdx.x));
}

__global__ void retried(__half* cell, __half value) {
  atomic_max(cell, value);
}
