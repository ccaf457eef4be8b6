//: function = "atomic_max"
//: type = "__half"
//: op = "max"
//: expect = "needs-padding"
// Right: the lane is picked by the address, and going through f32 loses nothing.
#include <cuda_fp16.h>

__device__ inline __half atomic_max(__half* address, __half value) {
  const size_t place = reinterpret_cast<size_t>(address);
  unsigned* word = reinterpret_cast<unsigned*>(place & ~size_t{3});
  const unsigned shift = place & 2 ? 16 : 0;
  unsigned old = *word, assumed;
  do {
    assumed = old;
    const float larger =
        fmaxf(__half2float(__ushort_as_half(assumed >> shift)), __half2float(value));
    const unsigned lane = __half_as_ushort(__float2half(larger));
    old = atomicCAS(word, assumed, (assumed & ~(0xffffU << shift)) | lane << shift);
  } while (old != assumed);
  return __ushort_as_half(old >> shift);
}
