// The hardware's relaxed atomics at each scope. An intrinsic is preferred to PTX where there is
// one, since the compiler can then work out the address space.
#pragma once

#include "op.cuh"
#include "ordering.cuh"

#define ATOMCHECK_INTRINSIC(name, ...)                   \
  (scope == Scope::block    ? name##_block(__VA_ARGS__)  \
   : scope == Scope::system ? name##_system(__VA_ARGS__) \
                            : name(__VA_ARGS__))

// The scope's modifier goes between `head` and `tail`.
#define ATOMCHECK_PTX(head, tail, ...)                                                 \
  if (scope == Scope::block) asm volatile(head ".cta" tail : __VA_ARGS__ : "memory");  \
  if (scope == Scope::device) asm volatile(head ".gpu" tail : __VA_ARGS__ : "memory"); \
  if (scope == Scope::system) asm volatile(head ".sys" tail : __VA_ARGS__ : "memory")

namespace atomcheck::detail {

// For a 32- or 64-bit `Value` that CUDA has the operation for.
template <Op op, class Value, class Bits>
__device__ Bits atomic(Scope scope, Bits* bits, Bits operand) {
  Value* const cell = reinterpret_cast<Value*>(bits);
  const Value value = bit_cast<Value>(operand);
  Value old;
  if constexpr (op == Op::add) old = ATOMCHECK_INTRINSIC(atomicAdd, cell, value);
  if constexpr (is_min<op>) old = ATOMCHECK_INTRINSIC(atomicMin, cell, value);
  if constexpr (is_max<op>) old = ATOMCHECK_INTRINSIC(atomicMax, cell, value);
  if constexpr (op == Op::bit_and) old = ATOMCHECK_INTRINSIC(atomicAnd, cell, value);
  if constexpr (op == Op::bit_or) old = ATOMCHECK_INTRINSIC(atomicOr, cell, value);
  if constexpr (op == Op::bit_xor) old = ATOMCHECK_INTRINSIC(atomicXor, cell, value);
  if constexpr (op == Op::inc) old = ATOMCHECK_INTRINSIC(atomicInc, cell, value);
  if constexpr (op == Op::dec) old = ATOMCHECK_INTRINSIC(atomicDec, cell, value);
  if constexpr (op == Op::exchange) old = ATOMCHECK_INTRINSIC(atomicExch, cell, value);
  return bit_cast<Bits>(old);
}

template <class Bits>
__device__ Bits atomic_cas(Scope scope, Bits* cell, Bits expected, Bits desired) {
  Bits old{};
  if constexpr (sizeof(Bits) == 2) {
    if (scope == Scope::device) return atomicCAS(cell, expected, desired);
    ATOMCHECK_PTX("atom", ".cas.b16 %0, [%1], %2, %3;", "=h"(old) : "l"(cell), "h"(expected),
                  "h"(desired));
  } else if constexpr (sizeof(Bits) == 16) {
    ATOMCHECK_PTX(
        "{ .reg .b128 old, expected, desired;\n\t"
        "mov.b128 expected, {%3, %4};\n\tmov.b128 desired, {%5, %6};\n\tatom",
        ".cas.b128 old, [%2], expected, desired;\n\tmov.b128 {%0, %1}, old; }", "=l"(old.low),
        "=l"(old.high) : "l"(cell), "l"(expected.low), "l"(expected.high), "l"(desired.low),
        "l"(desired.high));
  } else {
    old = ATOMCHECK_INTRINSIC(atomicCAS, cell, expected, desired);
  }
  return old;
}

template <class Bits>
__device__ Bits atomic_exchange(Scope scope, Bits* cell, Bits desired) {
  Bits old{};
  if constexpr (sizeof(Bits) == 16) {
    ATOMCHECK_PTX("{ .reg .b128 old, desired;\n\tmov.b128 desired, {%3, %4};\n\tatom",
                  ".exch.b128 old, [%2], desired;\n\tmov.b128 {%0, %1}, old; }", "=l"(old.low),
                  "=l"(old.high) : "l"(cell), "l"(desired.low), "l"(desired.high));
  } else {
    old = atomic<Op::exchange, Bits>(scope, cell, desired);
  }
  return old;
}

// A volatile load is relaxed at every scope, but one of 16 bytes may tear.
template <class Bits>
__device__ Bits atomic_load([[maybe_unused]] Scope scope, Bits* cell) {
  Bits bits{};
  if constexpr (sizeof(Bits) == 16) {
    ATOMCHECK_PTX("{ .reg .b128 bits;\n\tld.relaxed",
                  ".b128 bits, [%2];\n\tmov.b128 {%0, %1}, bits; }", "=l"(bits.low),
                  "=l"(bits.high) : "l"(cell));
  } else {
    asm volatile("" ::: "memory");  // the caller's own stores to the cell have another type
    bits = *static_cast<volatile Bits*>(cell);
  }
  return bits;
}

template <class Format, class Bits>
__device__ Bits atomic_half_add(Scope scope, Bits* cell, Bits operand) {
  Bits old{};
  if constexpr (is_same<Format, F16>) {
    ATOMCHECK_PTX("atom", ".add.noftz.f16 %0, [%1], %2;", "=h"(old) : "l"(cell), "h"(operand));
  } else {
    ATOMCHECK_PTX("atom", ".add.noftz.bf16 %0, [%1], %2;", "=h"(old) : "l"(cell), "h"(operand));
  }
  return old;
}

// The add of a vector in global memory. Unlike CUDA's form for any memory, it waits for no answer
// when its result is unused.
template <class Format, class Bits>
__device__ Bits atomic_vector_add(Scope scope, Bits* cell, Bits operand) {
  struct Words {
    unsigned x, y, z, w;
  } in{}, out{};
  memcpy(&in, &operand, sizeof operand);
  const Bits64 global = __cvta_generic_to_global(cell);
  if constexpr (is_same<Format, Pair<F16>>) {
    ATOMCHECK_PTX("atom", ".global.add.noftz.f16x2 %0, [%1], %2;", "=r"(out.x) : "l"(global),
                  "r"(in.x));
  } else if constexpr (is_same<Format, Pair<BF16>>) {
    ATOMCHECK_PTX("atom", ".global.add.noftz.bf16x2 %0, [%1], %2;", "=r"(out.x) : "l"(global),
                  "r"(in.x));
  } else if constexpr (is_same<Format, Pair<Pair<F16>>>) {
    ATOMCHECK_PTX("atom", ".global.add.noftz.v2.f16x2 {%0, %1}, [%2], {%3, %4};", "=r"(out.x),
                  "=r"(out.y) : "l"(global), "r"(in.x), "r"(in.y));
  } else if constexpr (is_same<Format, Pair<Pair<BF16>>>) {
    ATOMCHECK_PTX("atom", ".global.add.noftz.v2.bf16x2 {%0, %1}, [%2], {%3, %4};", "=r"(out.x),
                  "=r"(out.y) : "l"(global), "r"(in.x), "r"(in.y));
  } else if constexpr (is_same<Format, Pair<F32>>) {
    ATOMCHECK_PTX("atom", ".global.add.v2.f32 {%0, %1}, [%2], {%3, %4};", "=r"(out.x),
                  "=r"(out.y) : "l"(global), "r"(in.x), "r"(in.y));
  } else {
    ATOMCHECK_PTX("atom", ".global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};",
                  "=r"(out.x), "=r"(out.y), "=r"(out.z), "=r"(out.w) : "l"(global), "r"(in.x),
                  "r"(in.y), "r"(in.z), "r"(in.w));
  }
  return bit_cast<Bits>(out);
}

}  // namespace atomcheck::detail

#undef ATOMCHECK_INTRINSIC
#undef ATOMCHECK_PTX
