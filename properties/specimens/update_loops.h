// Correct retry loops, for specimens whose mistake lies elsewhere. Each returns what it replaced.
#pragma once

#include "half_wrapper.h"

__device__ inline unsigned* word_of(void* address) {
  return reinterpret_cast<unsigned*>(reinterpret_cast<size_t>(address) & ~size_t{3});
}

__device__ inline unsigned shift_of(const void* address) {
  return 8 * (reinterpret_cast<size_t>(address) & 3);
}

template <typename Word, typename Next>
__device__ Word update_word(Word* word, Next next) {
  Word old = *word, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, next(assumed));
  } while (old != assumed);
  return old;
}

template <typename Next>
__device__ float update_float(float* address, Next next) {
  return __int_as_float(update_word(reinterpret_cast<int*>(address), [&](int bits) {
    return __float_as_int(next(__int_as_float(bits)));
  }));
}

template <typename Next>
__device__ double update_double(double* address, Next next) {
  using Word = unsigned long long;
  return __longlong_as_double(update_word(reinterpret_cast<Word*>(address), [&](Word bits) {
    return static_cast<Word>(__double_as_longlong(next(__longlong_as_double(bits))));
  }));
}

// For cells of one or two bytes.
template <typename Integer, typename Next>
__device__ Integer update_lane(Integer* address, Next next) {
  const unsigned shift = shift_of(address);
  const unsigned mask = ((1U << 8 * sizeof(Integer)) - 1) << shift;
  const unsigned old = update_word(word_of(address), [&](unsigned word) {
    const unsigned lane = next(static_cast<Integer>(word >> shift));
    return (word & ~mask) | (lane << shift & mask);
  });
  return static_cast<Integer>(old >> shift);
}

__device__ inline Half half_from_bits(unsigned short bits) {
  Half half;
  half.x = bits;
  return half;
}

template <typename Next>
__device__ Half update_half(Half* address, Next next) {
  return half_from_bits(update_lane(
      &address->x, [&](unsigned short bits) { return Half(next(half_from_bits(bits))).x; }));
}
