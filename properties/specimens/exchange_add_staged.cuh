//: function = "block_add"
//: type = "float"
//: op = "add"
//: collective = "block"
//: expect = ["reassociates", "zero-sign", "launch-shape"]
// The add by exchange, first into a shared cell for each block.
#include "exchange_add_void.cuh"

__device__ inline void block_add(float* address, float value) {
  __shared__ float subtotal;
  if (threadIdx.x == 0) subtotal = 0.0f;
  __syncthreads();
  add_by_exchange(&subtotal, value);
  __syncthreads();
  if (threadIdx.x == 0) add_by_exchange(address, subtotal);
}
