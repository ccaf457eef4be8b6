// The probe for PTX subjects, for each size of cell. It must compile to instructions that every
// target has. linking.cpp puts the call in place of the marked comment.
// clang-format off
#include "launch/abi.h"
#include "launch/sweep_abi.h"
#include "probe/values.cuh"
#include "probe/probe.cuh"
#include "probe/sweep.cuh"
// clang-format on

template <int bytes>
struct AtomcheckPtxSubject {
  struct alignas(bytes) atomcheck_type {  // NOLINT(readability-identifier-naming)
    unsigned char atomcheck_bytes[bytes];
  };
  using atomcheck_operand = atomcheck_type;

  static __device__ __forceinline__ AtomcheckBits atomcheck_call(atomcheck_type* base,
                                                                 long long index, long long count,
                                                                 AtomcheckBits value,
                                                                 AtomcheckBits expected) {
    AtomcheckBits result;
    asm volatile(
        "{\n\t.reg .b64 atomcheck_ptr, atomcheck_base, atomcheck_index, atomcheck_count;\n\t"
        ".reg .b64 atomcheck_value<2>, atomcheck_expected<2>, atomcheck_result<2>;\n\t"
        "mov.b64 atomcheck_ptr, %2; mov.b64 atomcheck_base, %3;\n\t"
        "mov.b64 atomcheck_index, %4; mov.b64 atomcheck_count, %5;\n\t"
        "mov.b64 atomcheck_value0, %6; mov.b64 atomcheck_value1, %7;\n\t"
        "mov.b64 atomcheck_expected0, %8; mov.b64 atomcheck_expected1, %9;\n\t"
        "mov.b64 atomcheck_result0, 0; mov.b64 atomcheck_result1, 0;\n\t"
        "// atomcheck: the call goes here\n\t"
        "mov.b64 %0, atomcheck_result0; mov.b64 %1, atomcheck_result1;\n\t}"
        : "=l"(result.atomcheck_low), "=l"(result.atomcheck_high)
        : "l"(base + index), "l"(base), "l"(index), "l"(count), "l"(value.atomcheck_low),
          "l"(value.atomcheck_high), "l"(expected.atomcheck_low), "l"(expected.atomcheck_high)
        : "memory");
    return result;
  }
};

#define ATOMCHECK_ENTRY extern "C" __global__ void __launch_bounds__(1024)

#define ATOMCHECK_ENTRIES(space, bytes, cells)                                                  \
  ATOMCHECK_ENTRY atomcheck_##space##_##bytes(unsigned char* arena) {                           \
    atomcheck_run_##space<AtomcheckPtxSubject<(bytes)>>(arena);                                 \
  }                                                                                             \
  ATOMCHECK_ENTRY atomcheck_##space##_##bytes##_once(                                           \
      [[maybe_unused]] unsigned char* base, long long index, long long count,                   \
      unsigned long long value, unsigned long long expected, unsigned long long* returned,      \
      [[maybe_unused]] unsigned offset, unsigned long long value_high,                          \
      unsigned long long expected_high) {                                                       \
    atomcheck_call_once<AtomcheckPtxSubject<(bytes)>>(cells, index, count, {value, value_high}, \
                                                      {expected, expected_high}, returned);     \
  }

#define ATOMCHECK_SIZE(bytes)            \
  ATOMCHECK_ENTRIES(global, bytes, base) \
  ATOMCHECK_ENTRIES(shared, bytes, atomcheck_shared_window + offset)

ATOMCHECK_SIZE(1)
ATOMCHECK_SIZE(2)
ATOMCHECK_SIZE(4)
ATOMCHECK_SIZE(8)
ATOMCHECK_SIZE(16)

ATOMCHECK_ENTRY atomcheck_global_2_sweep(unsigned char* arena) {
  atomcheck_sweep_global<AtomcheckPtxSubject<2>>(arena);
}

ATOMCHECK_ENTRY atomcheck_shared_2_sweep(unsigned char* arena) {
  atomcheck_sweep_shared<AtomcheckPtxSubject<2>>(arena);
}
