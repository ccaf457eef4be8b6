//: [defaults]
//: type = "unsigned"
//: op = "mul"
//: arch = ["sm_86"]
//: space = "global"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "old values in lane order"
//: function = "group_mul<Fault::none>"
//: [[subject]]
//: name = "in lock step"
//: function = "warp_mul<true>"
//: arch = ["sm_61"]
//: [[subject]]
//: name = "a group for each half"
//: function = "mul_by_halves<true>"
//: type = "float2"
//: [[subject]]
//: name = "128 bits"
//: function = "wide_add<true>"
//: type = "unsigned __int128"
//: op = "add"
//: arch = ["sm_90"]
//: [[subject]]
//: name = "wrong: the third lane's result"
//: function = "group_mul<Fault::third_result>"
//: [[subject]]
//: name = "wrong: leaves out an operand"
//: function = "group_mul<Fault::lost_operand>"
//: [[subject]]
//: name = "wrong: commits twice"
//: function = "group_mul<Fault::commits_twice>"
//: [[subject]]
//: name = "wrong: gives up late"
//: function = "group_mul<Fault::gives_up>"
//: [[subject]]
//: name = "wrong: results from the first guess"
//: function = "group_mul<Fault::stale_results>"
//: [[subject]]
//: name = "wrong: a follower leaves early"
//: function = "group_mul<Fault::leaves_early>"
//: [[subject]]
//: name = "wrong: waits for another value"
//: function = "group_mul<Fault::waits>"
//: [[subject]]
//: name = "wrong: a lane on another cell keeps all waiting"
//: function = "warp_mul<false>"
//: arch = ["sm_61"]
//: [[subject]]
//: name = "wrong: for lanes that join at the second half"
//: function = "mul_by_halves<false>"
//: type = "float2"
//: [[subject]]
//: name = "wrong: compares 64 of 128 bits"
//: function = "wide_add<false>"
//: type = "unsigned __int128"
//: op = "add"
//: arch = ["sm_90"]
// Retry loops in which one lane commits for a group.

constexpr unsigned rare = 0x1234567;

__device__ inline int lane() {
  int id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ inline int last_of(unsigned lanes) {
  return 31 - __clz(lanes);
}

// Serves one lane a round.
template <bool ends>
__device__ unsigned warp_mul(unsigned* cell, unsigned value) {
  const unsigned lanes = __activemask();
  const bool is_apart = __shfl_sync(lanes, size_t(cell), last_of(lanes)) != size_t(cell);
  unsigned seen = *(volatile unsigned*)cell;
  bool is_done = false;
  for (unsigned left = lanes; left != 0; left = __ballot_sync(lanes, !is_done)) {
    if (lane() != last_of(left) || (!ends && is_apart && value == rare)) continue;
    const unsigned old = seen;
    seen = atomicCAS(cell, old, old * value);
    is_done = seen == old;
  }
  return seen;
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700

enum class Fault {
  none,
  third_result,
  lost_operand,
  commits_twice,
  gives_up,
  stale_results,
  leaves_early,
  waits
};

// Passes the running value from lane to lane. Gives this lane's old value, and sets `total`.
template <class Update>
__device__ unsigned relay(unsigned peers, unsigned& total, Update update) {
  unsigned old = 0;
#pragma unroll 1
  for (unsigned left = peers; left != 0; left &= left - 1) {
    const int turn = __ffs(left) - 1;
    if (lane() == turn) old = total;
    total = __shfl_sync(peers, update(total), turn);
  }
  return old;
}

template <Fault fault, class Update>
__device__ unsigned commit_together(unsigned peers, unsigned* cell, bool is_rare, Update update) {
  const int leader = last_of(peers);
  const int rank = __popc(peers & ((1u << lane()) - 1));
  unsigned seen = 0;
  unsigned first = 0;
#pragma unroll 1
  for (unsigned round = 0;; ++round) {
    unsigned total = seen;
    const unsigned old = relay(peers, total, [&](unsigned running) {
      return fault == Fault::lost_operand && rank == 1 && is_rare ? running : update(running);
    });
    if (round == 1) first = old;
    if (fault == Fault::leaves_early && __all_sync(peers, is_rare && seen == rare)) {
      if (lane() != leader) return old;
      return atomicCAS(cell, seen, total) == seen
                 ? old
                 : commit_together<Fault::none>(1u << leader, cell, false, update);
    }
    unsigned found = ~seen;
    if (lane() == leader) {
      found = fault == Fault::waits && seen == rare ? *(volatile unsigned*)cell ^ 1
                                                    : atomicCAS(cell, seen, total);
    }
    found = __shfl_sync(peers, found, leader);
    if (fault == Fault::gives_up && round == 100000) return old;
    if (found == seen && (fault != Fault::commits_twice || round != 77)) {
      if (fault == Fault::stale_results && round == 77) return first;
      return old + (fault == Fault::third_result && rank == 2 && is_rare);
    }
    if (fault != Fault::waits || seen != rare) seen = found;
  }
}

template <Fault fault>
__device__ unsigned group_mul(unsigned* cell, unsigned value) {
  const unsigned peers = __match_any_sync(__activemask(), size_t(cell));
  const unsigned old = commit_together<fault>(peers, cell, value == rare,
                                              [&](unsigned running) { return running * value; });
  if (fault != Fault::leaves_early) __syncwarp(peers);
  return old;
}

__device__ inline float mul_half(unsigned lanes, float* cell, float value) {
  const unsigned peers = __match_any_sync(lanes, size_t(cell));
  const unsigned old =
      commit_together<Fault::none>(peers, (unsigned*)cell, false, [&](unsigned running) {
        return __float_as_uint(__fmul_rn(__uint_as_float(running), value));
      });
  __syncwarp(peers);
  return __uint_as_float(old);
}

template <bool lanes_may_join>
__device__ float2 mul_by_halves(float2* cell, float2 value) {
  const unsigned first = __activemask();
  const float x = mul_half(first, &cell->x, value.x);
  const unsigned second = __activemask();
  if (!lanes_may_join && (second & ~first) != 0) value.y = 1;
  return {x, mul_half(second, &cell->y, value.y)};
}

#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900

template <bool compares_all>
__device__ unsigned __int128 wide_add(unsigned __int128* cell, unsigned __int128 value) {
  const unsigned lanes = __activemask();
  unsigned __int128 seen = 0;
  for (bool is_done = false; !__all_sync(lanes, is_done);) {
    if (is_done) continue;
    const unsigned __int128 old = seen;
    seen = atomicCAS(cell, old, old + value);
    is_done = compares_all ? seen == old : size_t(seen) == size_t(old);
  }
  return seen;
}

#endif
