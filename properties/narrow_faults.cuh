//: [defaults]
//: type = "unsigned"
//: op = "add"
//: arch = "sm_86"
//: space = "global"
//: [[subject]]
//: function = "max_after_torn_read"
//: type = "unsigned long long"
//: op = "max"
//: expect = "lost-update"
//: [[subject]]
//: call = "add_at_short_index({base}, {index}, {value})"
//: expect = "wrong-value"
//: [[subject]]
//: name = "warp sum for 8 warps"
//: function = "warp_sum<8>"
//: collective = "warp"
//: expect = "out-of-bounds"
//: [[subject]]
//: name = "block sum with no last barrier"
//: function = "block_sum<32, false>"
//: collective = "block"
//: expect = "lost-update"
//: [[subject]]
//: name = "block sum for 8 warps"
//: function = "block_sum<8, true>"
//: collective = "block"
//: expect = "block-size"
//: [[subject]]
//: name = "tree sum"
//: function = "tree_sum"
//: collective = "block"
//: expect = "block-size"
//: [[subject]]
//: name = "tree sum in blocks of 96"
//: function = "tree_sum"
//: collective = "block"
//: block-size = 96
//: expect = "wrong-value"
//: [[subject]]
//: name = "tree sum in blocks of 512"
//: function = "tree_sum"
//: collective = "block"
//: block-size = 512
//: expect = "pass"
//: [[subject]]
//: name = "warp sum"
//: function = "warp_sum<32>"
//: collective = "warp"
//: expect = "pass"
//: [[subject]]
//: name = "block sum"
//: function = "block_sum<32, true>"
//: collective = "block"
//: expect = "pass"
// Faults that random cases rarely meet, and their correct twins.

__device__ inline void max_after_torn_read(unsigned long long* address, unsigned long long value) {
  const volatile unsigned* halves = reinterpret_cast<volatile unsigned*>(address);
  const unsigned long long low = halves[0];
  const unsigned long long high = halves[1];
  if ((high << 32 | low) < value) atomicMax(address, value);
}

__device__ inline unsigned add_at_short_index(unsigned* base, unsigned short index,
                                              unsigned value) {
  return atomicAdd(base + index, value);
}

template <unsigned warps>
__device__ void warp_sum(unsigned* address, unsigned value) {
  __shared__ unsigned values[warps * 32];
  values[threadIdx.x] = value;
  __syncwarp();
  if (threadIdx.x % 32 == 0) {
    for (unsigned lane = 1; lane < 32; ++lane) value += values[threadIdx.x + lane];
    atomicAdd(address, value);
  }
  __syncwarp();
}

template <unsigned warps, bool waits>
__device__ void block_sum(unsigned* address, unsigned value) {
  __shared__ unsigned sums[warps];
  value = __reduce_add_sync(~0U, value);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (unsigned warp = 1; warp * 32 < blockDim.x; ++warp) value += sums[warp];
    atomicAdd(address, value);
  }
  if (waits) __syncthreads();
}

// For a power of two.
__device__ inline void tree_sum(unsigned* address, unsigned value) {
  __shared__ unsigned sums[1024];
  sums[threadIdx.x] = value;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(address, sums[0]);
  __syncthreads();
}
