//: [defaults]
//: arch = ["sm_86"]
//: space = "global"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "a max of integer keys"
//: function = "max_by_keys<Keys::right>"
//: type = "float"
//: op = "max"
//: nan = "ignore"
//: [[subject]]
//: name = "a pick that the reference agrees with"
//: function = "keep_best<true>"
//: type = "unsigned"
//: reference = "best_of"
//: [[subject]]
//: name = "a sum in f32, rounded each time"
//: function = "add_through_f32<true>"
//: type = "__nv_bfloat16"
//: op = "add"
//: [[subject]]
//: name = "both halves of a word"
//: function = "add_to_word<Word::right>"
//: type = "__half"
//: op = "add"
//: [[subject]]
//: name = "groups by a hash"
//: function = "add_by_hash<true>"
//: type = "unsigned"
//: op = "add"
//: [[subject]]
//: name = "wrong: keys that put negative numbers in reverse"
//: function = "max_by_keys<Keys::reversed>"
//: type = "float"
//: op = "max"
//: nan = "ignore"
//: [[subject]]
//: name = "wrong: a key that does not give its operand back"
//: function = "max_by_keys<Keys::lossy>"
//: type = "float"
//: op = "max"
//: nan = "ignore"
//: [[subject]]
//: name = "wrong: a pick that it does not agree with"
//: function = "keep_best<false>"
//: type = "unsigned"
//: reference = "best_of"
//: [[subject]]
//: name = "wrong: a sum in f32, cut short"
//: function = "add_through_f32<false>"
//: type = "__nv_bfloat16"
//: op = "add"
//: [[subject]]
//: name = "wrong: swaps the halves"
//: function = "add_to_word<Word::swapped>"
//: type = "__half"
//: op = "add"
//: [[subject]]
//: name = "wrong: leaves out the other half"
//: function = "add_to_word<Word::own_half>"
//: type = "__half"
//: op = "add"
//: [[subject]]
//: name = "wrong: trusts the hash"
//: function = "add_by_hash<false>"
//: type = "unsigned"
//: op = "add"
// Void calls whose operands are merged, so that one lane makes one update for its group.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__device__ inline int lane() {
  int id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}

__device__ inline int first_of(unsigned lanes) {
  return __ffs(lanes) - 1;
}

__device__ inline unsigned peers_at(const void* cell) {
  return __match_any_sync(__activemask(), size_t(cell));
}

template <class Merge>
__device__ unsigned merged(unsigned peers, unsigned value, Merge merge) {
  unsigned total = __shfl_sync(peers, value, first_of(peers));
#pragma unroll 1
  for (unsigned left = peers & (peers - 1); left != 0; left &= left - 1)
    total = merge(total, __shfl_sync(peers, value, first_of(left)));
  return total;
}

template <class Bits, class Update>
__device__ void update_alone(Bits* cell, Update update) {
  for (Bits seen = 0, old = 1; seen != old;) {
    old = seen;
    seen = atomicCAS(cell, old, update(old));
  }
}

enum class Keys { right, reversed, lossy };

template <Keys keys>
__device__ void max_by_keys(float* cell, float value) {
  const auto flipped = [](int bits) {
    return bits < 0 && keys != Keys::reversed ? bits ^ 0x7fffffff : bits;
  };
  const unsigned peers = peers_at(cell);
  int key = value != value ? INT_MIN : flipped(__float_as_int(value));
  if (keys == Keys::lossy && key == 0x1234567) ++key;
  const int most = __reduce_max_sync(peers, key);
  if (lane() != first_of(peers) || most == INT_MIN) return;
  update_alone((int*)cell, [&](int old) {
    return __float_as_int(fmaxf(__int_as_float(old), __int_as_float(flipped(most))));
  });
}

// The greater high half wins, and of two equal ones the lesser low half.
__device__ inline unsigned best_of(unsigned old, unsigned value) {
  return (value ^ 0xffff) > (old ^ 0xffff) ? value : old;
}

template <bool breaks_ties>
__device__ void keep_best(unsigned* cell, unsigned value) {
  const unsigned peers = peers_at(cell);
  const unsigned best = merged(peers, value, [](unsigned a, unsigned b) {
    return b >> 16 > a >> 16 || (breaks_ties && b >> 16 == a >> 16 && b < a) ? b : a;
  });
  if (lane() == first_of(peers))
    update_alone(cell, [&](unsigned old) { return best_of(old, best); });
  __syncwarp(peers);
}

template <bool rounds>
__device__ unsigned bf16_sum(unsigned a, unsigned b) {
  const float sum = __fadd_rn(__uint_as_float(a << 16), __uint_as_float(b << 16));
  return __bfloat16_as_ushort(rounds ? __float2bfloat16_rn(sum) : __float2bfloat16_rz(sum));
}

template <bool rounds>
__device__ void add_through_f32(__nv_bfloat16* cell, __nv_bfloat16 value) {
  const unsigned peers = peers_at(cell);
  const unsigned sum = merged(peers, __bfloat16_as_ushort(value),
                              [](unsigned a, unsigned b) { return bf16_sum<rounds>(a, b); });
  if (lane() != first_of(peers)) return;
  update_alone((unsigned short*)cell,
               [&](unsigned short old) -> unsigned short { return bf16_sum<true>(old, sum); });
}

enum class Word { right, swapped, own_half };

template <Word word>
__device__ void add_to_word(__half* cell, __half value) {
  const unsigned shift = size_t(cell) & 2 ? 16 : 0;
  auto* const pair = (__half2*)(cell - shift / 16);
  const unsigned peers = peers_at(pair);
  const unsigned high = __ballot_sync(peers, shift != 0);
  unsigned sum = merged(peers, __half_as_ushort(value) << shift | 0x80000000u >> shift,
                        [](unsigned a, unsigned b) {
                          asm("add.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
                          return a;
                        });
  if (lane() != first_of(peers)) return;
  if (high == 0 || high == peers || word == Word::own_half) {
    atomicAdd(cell, __ushort_as_half(sum >> shift));
  } else {
    if (word == Word::swapped) sum = sum << 16 | sum >> 16;
    atomicAdd(pair, __halves2half2(__ushort_as_half(sum), __ushort_as_half(sum >> 16)));
  }
}

template <bool compares>
__device__ void add_by_hash(unsigned* cell, unsigned value) {
  const unsigned lanes = __activemask();
  const unsigned hash = unsigned(size_t(cell)) * 0x9e3779b9;
  unsigned peers = lanes;
#pragma unroll
  for (int bit = 28; bit < 32; ++bit) {
    const unsigned ones = __ballot_sync(lanes, hash >> bit & 1);
    peers &= hash >> bit & 1 ? ones : ~ones;
  }
  const bool is_same =
      __shfl_sync(lanes, size_t(cell), first_of(peers)) == size_t(cell) || !compares;
  peers &= __ballot_sync(lanes, is_same);
  if (!is_same) peers = 1u << lane();
  const unsigned sum = __reduce_add_sync(peers, value);
  if (lane() == first_of(peers)) atomicAdd(cell, sum);
}
