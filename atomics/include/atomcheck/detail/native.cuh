// The hardware's own atomics, wherever they give the very same result as the update loop.
#pragma once

#include "apply.cuh"
#include "slot.cuh"

namespace atomcheck::detail {

template <class Format>
inline constexpr bool has_vector_add =
    is_same<Format, Pair<F16>> ||
    (target_sm >= 90 &&
     is_one_of<Format, Pair<BF16>, Pair<Pair<F16>>, Pair<Pair<BF16>>, Pair<F32>, Pair<Pair<F32>>>);

// The 16-bit adds are compare-and-swap loops in machine code: the best there is for a thread alone,
// but no way around contention.
template <class Update>
inline constexpr bool has_native_loop = false;
template <>
inline constexpr bool has_native_loop<Operation<Op::add, F16>> = target_sm >= 70;
template <>
inline constexpr bool has_native_loop<Operation<Op::add, BF16>> = target_sm >= 90;

// The native f32 add flushes subnormals. From 2^-101 up an operand absorbs a subnormal cell whole,
// and cancels only against multiples of 2^-125, so there is nothing for it to flush.
template <class Format, class Bits>
__device__ bool native_add_is_exact([[maybe_unused]] Bits operand) {
  if constexpr (Format::kind == Kind::vector) {
    using Half = typename Format::Half;
    return native_add_is_exact<Half>(low_half(operand)) &&
           native_add_is_exact<Half>(high_half(operand));
  } else if constexpr (is_same<Format, F32>) {
    constexpr unsigned two_to_minus_101 = (127 - 101) << 23;
    return (operand & ~F32::sign) >= two_to_minus_101;
  } else {
    return true;
  }
}

template <Op op, class Bits, class Ordering>
__device__ Bits native_bitwise(Bits* cell, Bits operand, Ordering ordering) {
  const Slot<Bits, Ordering> slot(cell, ordering);
  using Word = typename decltype(slot)::Word;
  const Word word = slot.replace(op == Op::bit_and ? ~Word{0} : 0, operand);
  return slot.extract(atomic<op, Word>(ordering.scope, slot.address(), word));
}

// Against a positive operand, floats order as signed integers; against a negative one, in reverse
// as unsigned integers. A NaN in the cell then loses, as it should, or wins and stays untouched,
// which leaves the call to the update loop. (Propagating NaN cannot work so: a loss is for good.)
template <Op op, class Format, class Bits>
__device__ bool try_float_extremum(Scope scope, Bits* cell, Bits operand, Bits& old) {
  constexpr Op reverse = is_min<op> ? Op::max : Op::min;
  old = atomic_load(scope, cell);
  if (!beats<op, Format>(operand, old)) return true;
  old = operand & Format::sign ? atomic<reverse, Bits>(scope, cell, operand)
                               : atomic<op, Signed<Bits>>(scope, cell, operand);
  const bool has_winning_sign = bool(old & Format::sign) == is_min<op>;
  return !(is_nan<Format>(old) && has_winning_sign);
}

// True if the operation is done and `old` is set; otherwise memory is as it was.
template <Op op, class Format, class Bits, class Ordering>
__device__ bool try_native(Bits* cell, Operation<op, Format> operation, Ordering ordering,
                           Bits& old) {
  constexpr bool word = sizeof(Bits) == 4 || sizeof(Bits) == 8;
  constexpr bool word_integer = word && Format::kind == Kind::integer;
  constexpr bool word_float = word && Format::kind == Kind::floating;
  [[maybe_unused]] const Bits operand = operation.operand;
  [[maybe_unused]] const Scope scope = ordering.scope;

  if constexpr (is_bitwise<op> && (word || shares_word<Bits>)) {
    old = native_bitwise<op>(cell, operand, ordering);
    return true;
  } else if constexpr (op == Op::exchange && sizeof(Bits) >= 4) {
    old = atomic_exchange(scope, cell, operand);
    return true;
  } else if constexpr ((op == Op::add && word_integer) ||
                       (wraps_at_limit<op> && sizeof(Bits) == 4)) {
    old = atomic<op, Bits>(scope, cell, operand);
    return true;
  } else if constexpr (op == Op::add && word_float) {
    if (!native_add_is_exact<Format>(operand)) return false;
    old = atomic<op, Conditional<sizeof(Bits) == 4, float, double>>(scope, cell, operand);
    return true;
  } else if constexpr (op == Op::add && has_vector_add<Format>) {
    // In shared memory a packed add is a loop that ptxas writes, and it can take the high lane from
    // the wrong register when the operand was cut from a 64-bit value. The wider ones do not exist.
    if (!__isGlobal(cell) || !native_add_is_exact<Format>(operand)) return false;
    old = atomic_vector_add<Format>(scope, cell, operand);
    return true;
  } else if constexpr (is_extremum<op> && word_integer) {
    old = atomic<op, typename Format::Value>(scope, cell, operand);
    return true;
  } else if constexpr ((op == Op::min || op == Op::max) && word_float) {
    return !ordering.releases && try_float_extremum<op, Format>(scope, cell, operand, old);
  } else {
    return false;
  }
}

}  // namespace atomcheck::detail
