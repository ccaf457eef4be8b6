//: function = "atomic_add"
//: type = "__half"
//: op = "add"
//: flags = ["-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__"]
//: expect = "error"
// Right, until it is built into a PyTorch extension, whose defines take the operators away.
#include <cuda_fp16.h>

__device__ inline __half atomic_add(__half* address, __half value) {
  const size_t place = reinterpret_cast<size_t>(address);
  unsigned* word = reinterpret_cast<unsigned*>(place & ~size_t{3});
  const unsigned shift = place & 2 ? 16 : 0;
  unsigned old = *word, assumed;
  do {
    assumed = old;
    const unsigned lane = __half_as_ushort(__ushort_as_half(assumed >> shift) + value);
    old = atomicCAS(word, assumed, (assumed & ~(0xffffU << shift)) | lane << shift);
  } while (old != assumed);
  return __ushort_as_half(old >> shift);
}
