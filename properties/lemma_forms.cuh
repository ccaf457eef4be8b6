//: [defaults]
//: type = "unsigned short"
//: arch = "sm_90"
//: space = "global"
//: flags = ["-std=c++17"]
//: [[subject]]
//: name = "f16 {op} through f32"
//: call = "f16::{op}_through_f32({ptr}, {value})"
//: format = "f16"
//: op = ["add", "sub", "mul", "div"]
//: [[subject]]
//: name = "f16 {op}"
//: call = "f16::{op}({ptr}, {value})"
//: format = "f16"
//: op = ["add", "sub", "mul"]
//: [[subject]]
//: name = "f16 {op} as fma"
//: call = "f16::{op}_as_fma({ptr}, {value})"
//: format = "f16"
//: op = ["add", "sub", "mul"]
//: [[subject]]
//: name = "bf16 {op} through f32"
//: call = "bf16::{op}_through_f32({ptr}, {value})"
//: format = "bf16"
//: op = ["add", "sub", "mul", "div"]
//: [[subject]]
//: name = "bf16 {op}"
//: call = "bf16::{op}({ptr}, {value})"
//: format = "bf16"
//: op = ["add", "sub", "mul"]
//: [[subject]]
//: name = "bf16 {op} as fma"
//: call = "bf16::{op}_as_fma({ptr}, {value})"
//: format = "bf16"
//: op = ["add", "sub", "mul"]
// Each way of writing 16-bit arithmetic that the prover's lemmas take to be the same, as an atomic.

// `code` is PTX that computes %0 from the old value %1 and the operand %2.
#define LEMMA_FORM(name, code)                                                                    \
  __device__ inline unsigned short name(unsigned short* cell, unsigned short operand) {           \
    unsigned short old = *cell, assumed, next;                                                    \
    do {                                                                                          \
      assumed = old;                                                                              \
      asm("{ .reg .f32 a, b; .reg .b16 k; " code " }" : "=h"(next) : "h"(assumed), "h"(operand)); \
      old = atomicCAS(cell, assumed, next);                                                       \
    } while (old != assumed);                                                                     \
    return old;                                                                                   \
  }

#define LEMMA_THROUGH_F32(op, type)                                                   \
  LEMMA_FORM(op##_through_f32, "cvt.f32." type " a, %1; cvt.f32." type " b, %2; " #op \
                               ".rn.f32 a, a, b; cvt.rn." type ".f32 %0, a;")

#define LEMMA_FORMS(type, one, minus_one)                                            \
  LEMMA_THROUGH_F32(add, type)                                                       \
  LEMMA_THROUGH_F32(sub, type)                                                       \
  LEMMA_THROUGH_F32(mul, type)                                                       \
  LEMMA_THROUGH_F32(div, type)                                                       \
  LEMMA_FORM(add, "add.rn." type " %0, %1, %2;")                                     \
  LEMMA_FORM(sub, "sub.rn." type " %0, %1, %2;")                                     \
  LEMMA_FORM(mul, "mul.rn." type " %0, %1, %2;")                                     \
  LEMMA_FORM(add_as_fma, "mov.b16 k, " one "; fma.rn." type " %0, %1, k, %2;")       \
  LEMMA_FORM(sub_as_fma, "mov.b16 k, " minus_one "; fma.rn." type " %0, %2, k, %1;") \
  LEMMA_FORM(mul_as_fma, "mov.b16 k, 0x8000; fma.rn." type " %0, %1, %2, k;")

namespace f16 {
LEMMA_FORMS("f16", "0x3c00", "0xbc00")
}

namespace bf16 {
LEMMA_FORMS("bf16", "0x3f80", "0xbf80")
}
