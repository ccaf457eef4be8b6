//: function = "atomic_max"
//: type = "__half"
//: op = "max"
//: expect = { sm_61 = "error", default = "pass" }
// Right, but a 16-bit compare-and-swap needs sm_70.
#include <cuda_fp16.h>

__device__ inline __half atomic_max(__half* address, __half value) {
  unsigned short* bits = reinterpret_cast<unsigned short*>(address);
  unsigned short old = *bits, assumed;
  do {
    assumed = old;
    const float larger = fmaxf(__half2float(__ushort_as_half(assumed)), __half2float(value));
    old = atomicCAS(bits, assumed, __half_as_ushort(__float2half(larger)));
  } while (old != assumed);
  return __ushort_as_half(old);
}
