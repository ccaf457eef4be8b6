// The hardware's own atomics, wherever they give the very same result as the update loop.
#pragma once

#include "apply.cuh"
#include "slot.cuh"

namespace atomcheck::detail {

template <class Format>
inline constexpr bool has_native_add = false;
template <>
inline constexpr bool has_native_add<F64> = true;
template <>
inline constexpr bool has_native_add<Pair<F16>> = true;
template <>
inline constexpr bool has_native_add<Pair<BF16>> = target_sm >= 90;

// The 16-bit adds are compare-and-swap loops in machine code: the best there is for a thread alone,
// but no way around contention.
template <class Update>
inline constexpr bool has_native_loop = false;
template <>
inline constexpr bool has_native_loop<Operation<Op::add, F16>> = target_sm >= 70;
template <>
inline constexpr bool has_native_loop<Operation<Op::add, BF16>> = target_sm >= 90;

template <class Format, class Bits>
__device__ Bits native_add(Bits* cell, Bits operand) {
  if constexpr (std::is_same_v<Format, F64>) {
    return to_bits(atomicAdd(reinterpret_cast<double*>(cell), from_bits<double>(operand)));
  } else if constexpr (std::is_same_v<Format, F32>) {
    return to_bits(atomicAdd(reinterpret_cast<float*>(cell), from_bits<float>(operand)));
  } else if constexpr (std::is_same_v<Format, Pair<F16>>) {
    return to_bits(atomicAdd(reinterpret_cast<__half2*>(cell), from_bits<__half2>(operand)));
  } else if constexpr (std::is_same_v<Format, F16>) {
    Bits old;
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;"
                 : "=h"(old)
                 : "l"(cell), "h"(operand)
                 : "memory");
    return old;
  } else if constexpr (std::is_same_v<Format, BF16>) {
    Bits old;
    asm volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                 : "=h"(old)
                 : "l"(cell), "h"(operand)
                 : "memory");
    return old;
  } else {
    Bits old;
    asm volatile("atom.add.noftz.bf16x2 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(cell), "r"(operand)
                 : "memory");
    return old;
  }
}

// The native f32 add flushes subnormals. From 2^-101 up an operand absorbs a subnormal cell whole,
// and cancels only against multiples of 2^-125, so there is nothing for it to flush.
__device__ inline bool flushing_is_harmless(unsigned operand) {
  constexpr unsigned two_to_minus_101 = (127 - 101) << 23;
  return (operand & ~F32::sign) >= two_to_minus_101;
}

template <Op op, class Bits>
__device__ Bits native_bitwise(Bits* cell, Bits operand) {
  const Slot<Bits> slot(cell);
  if constexpr (op == Op::bit_and) {
    constexpr auto ones = ~typename Slot<Bits>::Word{0};
    return slot.extract(atomicAnd(slot.address(), slot.replace(ones, operand)));
  } else if constexpr (op == Op::bit_or) {
    return slot.extract(atomicOr(slot.address(), slot.replace(0, operand)));
  } else {
    return slot.extract(atomicXor(slot.address(), slot.replace(0, operand)));
  }
}

template <bool minimum, class Value, class Bits>
__device__ Bits native_extremum(Bits* cell, Bits operand) {
  if constexpr (minimum)
    return atomicMin(reinterpret_cast<Value*>(cell), Value(operand));
  else
    return atomicMax(reinterpret_cast<Value*>(cell), Value(operand));
}

// Against a positive operand, floats order as signed integers; against a negative one, in reverse
// as unsigned integers. A NaN in the cell then loses, as it should, or wins and stays untouched,
// which leaves the call to the update loop. (Propagating NaN cannot work so: a loss is for good.)
template <Op op, class Format, class Bits>
__device__ bool try_float_extremum(Bits* cell, Bits operand, Bits& old) {
  old = Slot<Bits>(cell).load();
  if (apply<op, Format>(old, operand) == old) return true;
  old = operand & Format::sign
            ? native_extremum<!is_min<op>, Bits>(cell, operand)
            : native_extremum<is_min<op>, std::make_signed_t<Bits>>(cell, operand);
  const bool has_winning_sign = bool(old & Format::sign) == is_min<op>;
  return !(is_nan<Format>(old) && has_winning_sign);
}

// True if the operation is done and `old` is set; otherwise memory is as it was.
template <Op op, class Format, class Bits>
__device__ bool try_native(Bits* cell, Operation<op, Format> operation, Bits& old) {
  constexpr bool wide = sizeof(Bits) >= 4;
  constexpr bool wide_integer = wide && Format::kind == Kind::integer;
  constexpr bool wide_float = wide && Format::kind == Kind::floating;
  const Bits operand = operation.operand;

  if constexpr (is_bitwise<op> && (wide || shares_word<Bits>)) {
    old = native_bitwise<op>(cell, operand);
    return true;
  } else if constexpr (op == Op::exchange && wide) {
    old = atomicExch(cell, operand);
    return true;
  } else if constexpr (op == Op::add && wide_integer) {
    old = atomicAdd(cell, operand);
    return true;
  } else if constexpr (op == Op::add && has_native_add<Format>) {
    // In shared memory a packed add is a loop that ptxas writes, and it can take the high lane from
    // the wrong register when the operand was cut from a 64-bit value.
    if (Format::kind == Kind::pair && __isShared(cell)) return false;
    old = native_add<Format>(cell, operand);
    return true;
  } else if constexpr (op == Op::add && std::is_same_v<Format, F32>) {
    if (!flushing_is_harmless(operand)) return false;
    old = native_add<Format>(cell, operand);
    return true;
  } else if constexpr ((is_min<op> || is_max<op>) && wide_integer) {
    old = native_extremum<is_min<op>, typename Format::Value>(cell, operand);
    return true;
  } else if constexpr ((op == Op::min || op == Op::max) && wide_float) {
    return try_float_extremum<op, Format>(cell, operand, old);
  } else {
    return false;
  }
}

}  // namespace atomcheck::detail
