//: function = "atomic_max"
//: type = "signed char"
//: op = "max"
//: expect = "needs-padding"
// A while loop with an early exit, unrolled, that moves its byte with prmt.

__device__ inline signed char atomic_max(signed char* address, signed char value) {
  const unsigned lane = reinterpret_cast<size_t>(address) & 3;
  unsigned* word = reinterpret_cast<unsigned*>(address - lane);
  const unsigned inserting = 0x3210 ^ (lane ^ 4) << 4 * lane;
  unsigned old = *static_cast<volatile unsigned*>(word);
#pragma unroll 2
  while (static_cast<signed char>(__byte_perm(old, 0, lane)) < value) {
    const unsigned found = atomicCAS(word, old, __byte_perm(old, value, inserting));
    if (found == old) break;
    old = found;
  }
  return static_cast<signed char>(__byte_perm(old, 0, lane));
}
