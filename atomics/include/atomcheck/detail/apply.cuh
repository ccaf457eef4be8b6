// What each operation makes of a cell's value and an operand, with no memory involved.
#pragma once

#include "op.cuh"
#include "rounded.cuh"

namespace atomcheck::detail {

template <class Format, class Bits>
__device__ bool is_nan(Bits bits) {
  return Bits(bits & ~Format::sign) > Format::infinity;
}

// Orders the numbers as signed integers, with -0 below +0.
template <class Format, class Bits>
__device__ std::make_signed_t<Bits> order_key(Bits bits) {
  return bits & Format::sign ? bits ^ (Format::sign - 1) : bits;
}

// Adding this gives the very same result as subtracting `bits`, zeros included.
template <class Format, class Bits>
__device__ Bits negate(Bits bits) {
  if constexpr (Format::kind == Kind::integer)
    return Bits(0 - bits);
  else
    return Bits(bits ^ Format::sign);
}

template <Op op, class Format, class Bits>
__device__ Bits float_extremum(Bits cell, Bits operand) {
  if constexpr (op == Op::min_or_nan || op == Op::max_or_nan) {
    if (is_nan<Format>(cell)) return cell;
    if (is_nan<Format>(operand)) return operand;
  } else {
    if (is_nan<Format>(operand)) return cell;
    if (is_nan<Format>(cell)) return operand;
  }
  const bool operand_is_less = order_key<Format>(operand) < order_key<Format>(cell);
  return operand_is_less == is_min<op> ? operand : cell;
}

template <class Format, class Bits>
__device__ Bits integer_quotient(Bits cell, Bits operand) {
  using Value = typename Format::Value;
  if (operand == 0) return cell;
  if constexpr (std::is_signed_v<Value>) {
    if (Value(operand) == -1) return negate<Format>(cell);  // MIN / -1 would overflow
  }
  return Bits(Value(cell) / Value(operand));
}

template <Op op, class Format, class Bits>
__device__ Bits integer_result(Bits cell, Bits operand) {
  using Value = typename Format::Value;
  using Wrapping = decltype(cell + 0u);  // narrow types would otherwise be promoted to int
  if constexpr (op == Op::add)
    return Bits(Wrapping{cell} + operand);
  else if constexpr (op == Op::mul)
    return Bits(Wrapping{cell} * operand);
  else if constexpr (op == Op::div)
    return integer_quotient<Format>(cell, operand);
  else if constexpr (is_min<op>)
    return Value(operand) < Value(cell) ? operand : cell;
  else
    return Value(operand) > Value(cell) ? operand : cell;
}

template <Op op, class Format, class Bits>
__device__ Bits apply(Bits cell, Bits operand) {
  if constexpr (op == Op::exchange) {
    return operand;
  } else if constexpr (op == Op::bit_and) {
    return cell & operand;
  } else if constexpr (op == Op::bit_or) {
    return cell | operand;
  } else if constexpr (op == Op::bit_xor) {
    return cell ^ operand;
  } else if constexpr (Format::kind == Kind::integer) {
    return integer_result<op, Format>(cell, operand);
  } else if constexpr (Format::kind == Kind::pair) {
    using Lane = typename Format::Lane;
    const unsigned low = apply<op, Lane, std::uint16_t>(cell, operand);
    const unsigned high = apply<op, Lane, std::uint16_t>(cell >> 16, operand >> 16);
    return high << 16 | low;
  } else if constexpr (is_min<op> || is_max<op>) {
    return float_extremum<op, Format>(cell, operand);
  } else {
    return rounded<op>(Format{}, cell, operand);
  }
}

// An update is any function from a cell's bits to its next bits; this one is an operation.
template <Op operation, class CellFormat>
struct Operation {
  static constexpr Op op = operation;
  using Format = CellFormat;
  using Bits = typename Format::Bits;

  Bits operand;

  __device__ Bits operator()(Bits cell) const { return apply<op, Format>(cell, operand); }
};

// Rewrites sub as add, and bool arithmetic as logic, so that nothing downstream meets either.
template <Op op, class T>
__device__ auto make_operation(const T& value) {
  using Format = FormatOf<T>;
  const auto operand = to_bits(value);
  constexpr bool boolean = Format::kind == Kind::boolean;
  if constexpr (op == Op::sub) {
    return Operation<Op::add, Format>{negate<Format>(operand)};
  } else if constexpr (boolean && (op == Op::add || is_max<op>)) {
    return Operation<Op::bit_or, Format>{operand};
  } else if constexpr (boolean && (op == Op::mul || is_min<op>)) {
    return Operation<Op::bit_and, Format>{operand};
  } else {
    return Operation<op, Format>{operand};
  }
}

}  // namespace atomcheck::detail
