//: [defaults]
//: arch = "sm_86"
//: space = "global"
//: type = "unsigned"
//: op = "add"
//: [[subject]]
//: function = "ranked_add"
//: [[subject]]
//: function = "relayed_mul"
//: op = "mul"
//: [[subject]]
//: function = "max_by_keys"
//: type = "float"
//: op = "max"
//: nan = "ignore"
//: [[subject]]
//: function = "add_by_hash"
//: [[subject]]
//: function = "scan_add"
//: collective = "warp"
//: [[subject]]
//: name = "ordered group_add"
//: function = "group_add"
//: order = "acq_rel"
// Correct atomics whose lanes work together. Only code that is not inlined is mutated.

__device__ inline int lane() {
  int id;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ inline int first_of(unsigned lanes) {
  return __ffs(lanes) - 1;
}

__device__ inline unsigned peers_at(const void* cell) {
  const unsigned peers = __match_any_sync(__activemask(), size_t(cell));
  // A mutant of a test for no lanes would be one for all 32, which a proof for three does not
  // cover.
  __builtin_assume(peers != 0);
  return peers;
}

template <bool is_ordered>
__device__ unsigned add_by_rank(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell);
  unsigned sum = 0, before = 0, old = 0;
#pragma unroll 1
  for (unsigned left = peers; left != 0; left &= left - 1) {
    if (first_of(left) == lane()) before = sum;
    sum += __shfl_sync(peers, value, first_of(left));
  }
  __syncwarp(peers);
  if (lane() == first_of(peers)) {
    if (is_ordered) __threadfence();
    old = atomicAdd(cell, sum);
    if (is_ordered) __threadfence();
  }
  __syncwarp(peers);
  return __shfl_sync(peers, old, first_of(peers)) + before;
}

__device__ __noinline__ unsigned ranked_add(unsigned* cell, unsigned value) {
  return add_by_rank<false>(cell, value);
}

__device__ __noinline__ unsigned group_add(unsigned* cell, unsigned value) {
  return add_by_rank<true>(cell, value);
}

__device__ __noinline__ unsigned relayed_mul(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell);
  const int leader = first_of(peers);
  __syncwarp(peers);
  unsigned found = __shfl_sync(peers, *(volatile unsigned*)cell, leader), seen, old = 0;
#pragma unroll 1
  do {
    unsigned total = seen = found;
#pragma unroll 1
    for (unsigned left = peers; left != 0; left &= left - 1) {
      if (lane() == first_of(left)) old = total;
      total = __shfl_sync(peers, total * value, first_of(left));
    }
    if (lane() == leader) found = atomicCAS(cell, seen, total);
    found = __shfl_sync(peers, found, leader);
  } while (found != seen);
  __syncwarp(peers);
  return old;
}

__device__ __noinline__ void max_by_keys(float* cell, float value) {
  const auto flipped = [](int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; };
  const unsigned peers = peers_at(cell);
  const int most =
      __reduce_max_sync(peers, value != value ? INT_MIN : flipped(__float_as_int(value)));
  if (lane() != first_of(peers) || most == INT_MIN) return;
#pragma unroll 1
  for (int seen = *(int*)cell, old = ~seen; seen != old;) {
    old = seen;
    seen = atomicCAS((int*)cell, old,
                     __float_as_int(fmaxf(__int_as_float(old), __int_as_float(flipped(most)))));
  }
}

__device__ __noinline__ void add_by_hash(unsigned* cell, unsigned value) {
  const unsigned lanes = __activemask();
  const bool is_set = int(unsigned(size_t(cell)) * 0x9e3779b9) < 0;
  const unsigned ones = __ballot_sync(lanes, is_set);
  unsigned peers = lanes & (is_set ? ones : ~ones);
  const bool is_same = __shfl_sync(lanes, size_t(cell), first_of(peers)) == size_t(cell);
  peers &= __ballot_sync(lanes, is_same);
  if (!is_same) peers = 1u << lane();
  const unsigned sum = __reduce_add_sync(peers, value);
  if (lane() == first_of(peers)) atomicAdd(cell, sum);
}

__device__ __noinline__ unsigned scan_add(unsigned* cell, unsigned value) {
  unsigned sum = value;
#pragma unroll 1
  for (int step = 1; step < 32; step *= 2) {
    const unsigned below = __shfl_up_sync(~0u, sum, step);
    if (lane() >= step) sum += below;
  }
  __syncwarp();
  const unsigned old = lane() == 31 ? atomicAdd(cell, sum) : 0;
  __syncwarp();
  return __shfl_sync(~0u, old, 31) + sum - value;
}
