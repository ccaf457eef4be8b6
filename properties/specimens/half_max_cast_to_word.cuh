//: function = "atomic_max"
//: type = "__half"
//: op = "max"
//: expect = ["misaligned", "neighbour-changed", "needs-padding"]
// The 16-bit loop, made to compile for Pascal by casting the pointer to 32 bits.
#include <cuda_fp16.h>

__device__ inline __half atomic_max(__half* address, __half value) {
  unsigned* bits = reinterpret_cast<unsigned*>(address);
  unsigned old = *bits, assumed;
  do {
    assumed = old;
    const float larger = fmaxf(__half2float(__ushort_as_half(assumed)), __half2float(value));
    old = atomicCAS(bits, assumed, __half_as_ushort(__float2half(larger)));
  } while (old != assumed);
  return __ushort_as_half(old);
}
