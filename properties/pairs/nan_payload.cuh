//: [defaults]
//: arch = "sm_86"
//: flags = ["-std=c++17"]
//: grid = 1
//: block = 2
//: [[subject]]
//: name = "the library's max leaves a NaN cell as it is for a NaN"
//: scenario = "offer_nan<true>"
//: expect = "pass"
//: [[subject]]
//: name = "a sum of NaNs does not"
//: scenario = "offer_nan<false>"
//: expect = "assertion"
#include <cassert>

#include "../../atomics/include/atomcheck/atomics.cuh"

__device__ unsigned empty_marks = 0xffffffff;

template <bool takes_max>
__device__ void offer_nan() {
  __half* const cell = reinterpret_cast<__half*>(&empty_marks) + threadIdx.x;
  const __half nan = __ushort_as_half(0x7e00);
  takes_max ? atomcheck::fetch_max(cell, nan) : atomcheck::fetch_add(cell, nan);
  assert(*reinterpret_cast<volatile unsigned short*>(cell) == 0xffff);
}
