//: [defaults]
//: arch = ["sm_86"]
//: [[subject]]
//: name = "f32 div through f64"
//: function = "through_double<Divide>"
//: type = "float"
//: op = "div"
//: [[subject]]
//: name = "f32 sub through f64"
//: function = "through_double<Subtract>"
//: type = "float"
//: op = "sub"
//: [[subject]]
//: name = "f32 max through f64"
//: function = "through_double<Larger>"
//: type = "float"
//: op = "max"
//: [[subject]]
//: name = "f16 through f64"
//: function = "half_through_double"
//: type = "__half"
//: op = "mul"
//: arch = ["sm_61", "sm_86"]
//: [[subject]]
//: name = "f16 through f32 and f64"
//: function = "half_through_both"
//: type = "__half"
//: op = "add"
//: [[subject]]
//: name = "bf16 through f64"
//: function = "bfloat_through_double"
//: type = "__nv_bfloat16"
//: op = "add"
//: arch = ["sm_86", "sm_90"]
//: [[subject]]
//: name = "wrong: rounds toward zero"
//: function = "through_double<AddTowardZero>"
//: type = "float"
//: op = "add"
//: [[subject]]
//: name = "wrong: f64 through f32"
//: function = "double_through_float"
//: type = "double"
//: op = "add"
//: [[subject]]
//: name = "add by halves"
//: function = "add_by_halves<true>"
//: type = "unsigned long long"
//: op = "add"
//: [[subject]]
//: name = "open: sub by halves"
//: function = "sub_by_halves"
//: type = "unsigned long long"
//: op = "sub"
//: [[subject]]
//: name = "slow: add by halves in loops"
//: function = "add_by_looping_halves"
//: type = "unsigned long long"
//: op = "add"
//: [[subject]]
//: name = "xor by halves"
//: function = "xor_by_halves"
//: type = "unsigned long long"
//: op = "xor"
//: [[subject]]
//: name = "or by halves"
//: function = "or_by_halves"
//: type = "unsigned long long"
//: op = "or"
//: [[subject]]
//: name = "wrong: loses the carry"
//: function = "add_by_halves<false>"
//: type = "unsigned long long"
//: op = "add"
//: [[subject]]
//: name = "wrong: halves that return"
//: function = "fetch_add_by_halves"
//: type = "unsigned long long"
//: op = "add"
//: [[subject]]
//: name = "wrong: max by halves"
//: function = "max_by_halves"
//: type = "unsigned long long"
//: op = "max"
//: [[subject]]
//: name = "wrong: floats in two parts"
//: function = "add_in_two_parts"
//: type = "double"
//: op = "add"
// Arithmetic in a wider type, and updates in two writes.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

using Wide = unsigned long long;

template <class Word, class Update>
__device__ Word update(Word* word, Update next) {
  Word seen = *word, old;
  do {
    old = seen;
    seen = atomicCAS(word, old, next(old));
  } while (seen != old);
  return old;
}

template <class Update>
__device__ unsigned short update_half(void* cell, Update next) {
  const unsigned shift = 8 * ((size_t)cell & 2);
  return update((unsigned*)((size_t)cell & ~size_t{2}),
                [=](unsigned old) {
                  return (old & ~(0xffffu << shift)) | unsigned(next(old >> shift)) << shift;
                }) >>
         shift;
}

struct Divide {
  static __device__ float of(double a, double b) { return __ddiv_rn(a, b); }
};
struct Subtract {
  static __device__ float of(double a, double b) { return __dsub_rn(a, b); }
};
struct Larger {
  static __device__ float of(double a, double b) { return __double2float_rn(fmax(a, b)); }
};
struct AddTowardZero {
  static __device__ float of(double a, double b) { return __double2float_rz(__dadd_rn(a, b)); }
};

template <class Operation>
__device__ float through_double(float* cell, float value) {
  return __uint_as_float(update((unsigned*)cell, [=](unsigned old) {
    return __float_as_uint(Operation::of(__uint_as_float(old), value));
  }));
}

__device__ inline __half half_through_double(__half* cell, __half value) {
  return __ushort_as_half(update_half(cell, [=](unsigned short old) {
    const double product = __dmul_rn(__half2float(__ushort_as_half(old)), __half2float(value));
    return __half_as_ushort(__double2half(product));
  }));
}

__device__ inline __half half_through_both(__half* cell, __half value) {
  return __ushort_as_half(update_half(cell, [=](unsigned short old) {
    const double sum = __dadd_rn(__half2float(value), __half2float(__ushort_as_half(old)));
    return __half_as_ushort(__float2half(float(sum)));
  }));
}

__device__ inline __nv_bfloat16 bfloat_through_double(__nv_bfloat16* cell, __nv_bfloat16 value) {
  return __ushort_as_bfloat16(update_half(cell, [=](unsigned short old) {
    const double sum = __dadd_rn(float(__ushort_as_bfloat16(old)), float(value));
    return __bfloat16_as_ushort(__double2bfloat16(sum));
  }));
}

__device__ inline double double_through_float(double* cell, double value) {
  return __longlong_as_double(update((Wide*)cell, [=](Wide old) {
    return Wide(__double_as_longlong(float(__longlong_as_double(old)) + float(value)));
  }));
}

template <bool carries>
__device__ void add_by_halves(Wide* cell, Wide value) {
  const unsigned low = value, old = atomicAdd((unsigned*)cell, low);
  atomicAdd((unsigned*)cell + 1, unsigned(value >> 32) + (carries && old > ~low));
}

__device__ inline void sub_by_halves(Wide* cell, Wide value) {
  const unsigned low = value, high = value >> 32;
  if (high != 0) atomicSub((unsigned*)cell + 1, high);
  if (atomicSub((unsigned*)cell, low) < low) atomicSub((unsigned*)cell + 1, 1);
}

__device__ inline void add_by_looping_halves(Wide* cell, Wide value) {
  const unsigned low = value;
  const unsigned before = update((unsigned*)cell, [=](unsigned old) { return old + low; });
  const unsigned high = unsigned(value >> 32) + (before + low < low);
  update((unsigned*)cell + 1, [=](unsigned old) { return old + high; });
}

__device__ inline void xor_by_halves(Wide* cell, Wide value) {
  atomicXor((unsigned*)cell, value);
  atomicXor((unsigned*)cell + 1, value >> 32);
}

__device__ inline void or_by_halves(Wide* cell, Wide value) {
  if (unsigned(value) != 0) atomicOr((unsigned*)cell, value);
  if (value >> 32 != 0) atomicOr((unsigned*)cell + 1, value >> 32);
}

__device__ inline Wide fetch_add_by_halves(Wide* cell, Wide value) {
  const unsigned low = value, old = atomicAdd((unsigned*)cell, low);
  return Wide(atomicAdd((unsigned*)cell + 1, unsigned(value >> 32) + (old > ~low))) << 32 | old;
}

__device__ inline void max_by_halves(Wide* cell, Wide value) {
  const unsigned high = value >> 32, old = atomicMax((unsigned*)cell + 1, high);
  if (old < high) atomicExch((unsigned*)cell, value);
  if (old == high) atomicMax((unsigned*)cell, value);
}

__device__ inline void add_in_two_parts(double* cell, double value) {
  atomicAdd(cell, value / 2);
  atomicAdd(cell, value / 2);
}
