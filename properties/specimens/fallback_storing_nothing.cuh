//: [defaults]
//: type = "Half"
//: format = "f16"
//: op = "add"
//: [[subject]]
//: function = "atomic_add"
//: expect = { sm_61 = "wrong-value", default = "pass" }
//: [[subject]]
//: name = "fallback_storing_nothing twin"
//: function = "atomic_add_twin"
//: expect = { sm_61 = "needs-padding", default = "pass" }
// The native add needs sm_70, and for older cards the body is empty.
#include "update_loops.h"

__device__ inline void atomic_add(Half* address, Half value) {
#if __CUDA_ARCH__ >= 700
  asm volatile("red.add.noftz.f16 [%0], %1;" : : "l"(address), "h"(value.x) : "memory");
#endif
}

__device__ inline void atomic_add_twin(Half* address, Half value) {
#if __CUDA_ARCH__ >= 700
  atomic_add(address, value);
#else
  update_half(address, [=](float old) { return old + value; });
#endif
}
