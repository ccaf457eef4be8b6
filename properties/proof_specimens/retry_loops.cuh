//: [defaults]
//: arch = ["sm_86"]
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "around libcu++"
//: function = "ref_mul"
//: type = "short"
//: op = "mul"
//: [[subject]]
//: name = "around libcu++, bytes"
//: function = "ref_mul"
//: type = "unsigned char"
//: op = "mul"
//: arch = ["sm_61"]
//: [[subject]]
//: name = "around a wrapper"
//: function = "wrapped_max<true>"
//: type = "signed char"
//: op = "max"
//: [[subject]]
//: name = "wrong: the wrapper claims success"
//: function = "wrapped_max<false>"
//: type = "signed char"
//: op = "max"
//: [[subject]]
//: name = "two peeks"
//: function = "peeking_min"
//: type = "long long"
//: op = "min"
//: [[subject]]
//: name = "two peeks at bits"
//: function = "peeking_or"
//: type = "unsigned"
//: op = "or"
//: [[subject]]
//: name = "wrong: two peeks before an exchange"
//: function = "peeking_exchange"
//: type = "int"
//: op = "exch"
//: [[subject]]
//: name = "wrong: returns the earlier peek"
//: function = "min_returning_earlier_peek"
//: type = "int"
//: op = "min"
//: [[subject]]
//: name = "wrong: skips on a plain load"
//: function = "exchange_unless_there"
//: type = "int"
//: op = "exch"
//: [[subject]]
//: name = "wrong: skips on a read-only load"
//: function = "max_unless_cached"
//: type = "int"
//: op = "max"
//: [[subject]]
//: name = "statistics"
//: function = "counting_mul<64>"
//: type = "unsigned"
//: op = "mul"
//: [[subject]]
//: name = "wrong: statistics past their table"
//: function = "counting_mul<65>"
//: type = "unsigned"
//: op = "mul"
//: [[subject]]
//: name = "a table of shifts"
//: function = "or_by_table<0>"
//: type = "unsigned char"
//: op = "or"
//: [[subject]]
//: name = "wrong: a bad entry"
//: function = "or_by_table<4>"
//: type = "unsigned char"
//: op = "or"
//: [[subject]]
//: name = "wrong: a table that calls change"
//: function = "add_scaled"
//: type = "int"
//: op = "add"
// Loops in loops, peeks, and memory other than the cell.
#include <cuda/atomic>

template <class T>
__device__ T ref_mul(T* cell, T value) {
  cuda::atomic_ref<T, cuda::thread_scope_device> ref(*cell);
  T seen = ref.load(cuda::memory_order_relaxed);
  while (!ref.compare_exchange_weak(seen, T(seen * value))) {
  }
  return seen;
}

template <bool honest>
__device__ signed char swap_byte(signed char* cell, signed char expected, signed char desired) {
  unsigned* word = (unsigned*)((size_t)cell & ~size_t{3});
  const unsigned shift = 8 * ((size_t)cell & 3);
  unsigned seen = *(volatile unsigned*)word;
  for (unsigned tries = 0;; ++tries) {
    if ((signed char)(seen >> shift) != expected) return seen >> shift;
    const unsigned old = seen;
    seen = atomicCAS(word, old, (old & ~(0xffu << shift)) | (desired & 0xffu) << shift);
    if (seen == old || (!honest && tries == 1000)) return expected;
  }
}

template <bool honest>
__device__ signed char wrapped_max(signed char* cell, signed char value) {
  signed char seen = *cell, old;
  do {
    old = seen;
    seen = swap_byte<honest>(cell, old, old < value ? value : old);
  } while (seen != old);
  return old;
}

__device__ inline long long peeking_min(long long* cell, long long value) {
  volatile long long* now = cell;
  return *now <= value ? *now : atomicMin(cell, value);
}

__device__ inline unsigned peeking_or(unsigned* cell, unsigned value) {
  volatile unsigned* now = cell;
  return (*now & value) == value ? *now : atomicOr(cell, value);
}

__device__ inline int peeking_exchange(int* cell, int value) {
  volatile int* now = cell;
  return *now == value ? *now : atomicExch(cell, value);
}

__device__ inline int min_returning_earlier_peek(int* cell, int value) {
  volatile int* now = cell;
  const int first = *now;
  return *now <= value ? first : atomicMin(cell, value);
}

__device__ inline int exchange_unless_there(int* cell, int value) {
  return *cell == value ? value : atomicExch(cell, value);
}

__device__ inline int max_unless_cached(int* cell, int value) {
  const int seen = __ldg(cell);
  return seen >= value ? seen : atomicMax(cell, value);
}

__device__ unsigned long long calls;
__device__ unsigned misses[64], most_tries;

template <unsigned slots>
__device__ unsigned counting_mul(unsigned* cell, unsigned value) {
  atomicAdd(&calls, 1);
  unsigned seen = *cell, tries = 1;
  for (unsigned old; old = seen, (seen = atomicCAS(cell, old, old * value)) != old; ++tries) {
    atomicAdd(&misses[blockIdx.x % slots], 1);
  }
  if (tries > most_tries) atomicMax(&most_tries, tries);
  return seen;
}

__device__ const unsigned char shifts[8] = {0, 8, 16, 24, 0, 8, 16, 23};

template <unsigned first>
__device__ unsigned char or_by_table(unsigned char* cell, unsigned char value) {
  const unsigned place = (size_t)cell & 3, shift = shifts[first + place];
  return atomicOr((unsigned*)(cell - place), unsigned(value) << shift) >> shift;
}

__device__ int scale = 1;

__device__ inline int add_scaled(int* cell, int value) {
  const int old = atomicAdd(cell, value * *(volatile int*)&scale);
  if (old == 0x1234567) scale = 2;
  return old;
}
