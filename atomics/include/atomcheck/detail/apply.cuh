// What each operation makes of a cell's value and an operand, with no memory involved.
#pragma once

#include "op.cuh"
#include "rounded.cuh"

namespace atomcheck::detail {

template <class Format, class Bits>
__device__ bool is_nan(Bits bits) {
  if constexpr (Format::kind == Kind::floating)
    return Bits(bits & ~Format::sign) > Format::infinity;
  else
    return false;
}

template <Op op>
inline constexpr bool nan_wins = op == Op::min_or_nan || op == Op::max_or_nan;

// Numbers a float's bits so that a min or max prefers the higher rank, with -0 below +0. The NaNs
// of the two signs lie at opposite ends, and a rotation brings them together.
template <Op op, class Format>
struct Ranking {
  using Bits = typename Format::Bits;
  static constexpr Bits nans_per_sign = Format::sign - 1 - Format::infinity;
  static constexpr Bits rotation = nan_wins<op> ? Bits(0 - nans_per_sign) : nans_per_sign;
  static constexpr Bits reversal = is_min<op> ? Format::sign - 1 : Format::sign;

  static __device__ Bits rank(Bits bits) { return Bits((by_sign(bits) ^ reversal) + rotation); }
  static __device__ Bits bits(Bits rank) { return by_sign(Bits(Bits(rank - rotation) ^ reversal)); }

  // The rank, but a NaN has the lowest of all NaNs, and so beats no other.
  static __device__ Bits challenger_rank(Bits bits) {
    constexpr Bits lowest_nan = nan_wins<op> ? Bits(0 - 2 * nans_per_sign) : 0;
    return is_nan<Format>(bits) ? lowest_nan : rank(bits);
  }

 private:
  static __device__ Bits by_sign(Bits bits) {
    return bits & Format::sign ? Bits(bits ^ (Format::sign - 1)) : bits;
  }
};

// Adding this gives the very same result as subtracting `bits`, zeros included.
template <class Format, class Bits>
__device__ Bits negate(Bits bits) {
  if constexpr (Format::kind == Kind::integer) {
    using Unsigned = typename Format::Unsigned;
    return bit_cast<Bits>(Unsigned(0 - bit_cast<Unsigned>(bits)));
  } else if constexpr (Format::kind == Kind::vector) {
    using Half = typename Format::Half;
    return join(negate<Half>(low_half(bits)), negate<Half>(high_half(bits)));
  } else {
    return Bits(bits ^ Format::sign);
  }
}

// Whether a min or max strictly prefers `challenger`. All NaNs are equal to it.
template <Op op, class Format, class Bits>
__device__ bool beats(Bits challenger, Bits holder) {
  if constexpr (Format::kind == Kind::floating) {
    return Ranking<op, Format>::challenger_rank(challenger) > Ranking<op, Format>::rank(holder);
  } else {
    using Value = typename Format::Value;
    return is_min<op> ? bit_cast<Value>(challenger) < bit_cast<Value>(holder)
                      : bit_cast<Value>(challenger) > bit_cast<Value>(holder);
  }
}

// Of equal values the lower index wins, so the result is the same in any order of the calls.
template <Op op, class Format, class Bits>
__device__ Bits indexed_extremum(Bits cell, Bits operand) {
  using Value = typename Format::Value;
  using Index = typename Format::Index;
  using Fields = Indexed<typename Value::Bits, typename Index::Bits>;
  const auto holder = bit_cast<Fields>(cell);
  const auto challenger = bit_cast<Fields>(operand);
  const bool wins = beats<op, Value>(challenger.value, holder.value) ||
                    (!beats<op, Value>(holder.value, challenger.value) &&
                     beats<Op::min, Index>(challenger.index, holder.index));
  return wins ? operand : cell;
}

template <class Format, class Unsigned>
__device__ Unsigned integer_quotient(Unsigned cell, Unsigned operand) {
  using Value = typename Format::Value;
  if (operand == 0) return cell;
  if constexpr (Format::is_signed && sizeof(Value) >= sizeof(int)) {
    if (Value(operand) == -1) return Unsigned(0 - cell);  // MIN / -1 would overflow
  }
  return Unsigned(Value(cell) / Value(operand));
}

template <Op op, class Format, class Unsigned>
__device__ Unsigned integer_result(Unsigned cell, Unsigned operand) {
  using Wrapping = decltype(cell + 0u);  // narrow types would otherwise be promoted to int
  if constexpr (op == Op::add)
    return Unsigned(Wrapping{cell} + operand);
  else if constexpr (op == Op::mul)
    return Unsigned(Wrapping{cell} * operand);
  else if constexpr (op == Op::div)
    return integer_quotient<Format>(cell, operand);
  else if constexpr (op == Op::inc)
    return cell >= operand ? Unsigned{0} : Unsigned(cell + 1);
  else if constexpr (op == Op::dec)
    return cell == 0 || cell > operand ? operand : Unsigned(cell - 1);
  else if constexpr (op == Op::bit_and)
    return cell & operand;
  else if constexpr (op == Op::bit_or)
    return cell | operand;
  else
    return cell ^ operand;
}

template <Op op, class Format, class Bits>
__device__ Bits apply(Bits cell, Bits operand) {
  if constexpr (op == Op::exchange) {
    return operand;
  } else if constexpr (Format::kind == Kind::vector) {
    using Half = typename Format::Half;
    return join(apply<op, Half>(low_half(cell), low_half(operand)),
                apply<op, Half>(high_half(cell), high_half(operand)));
  } else if constexpr (Format::kind == Kind::indexed) {
    return indexed_extremum<op, Format>(cell, operand);
  } else if constexpr (is_extremum<op>) {
    return beats<op, Format>(operand, cell) ? operand : cell;
  } else if constexpr (Format::kind == Kind::integer) {
    using Unsigned = typename Format::Unsigned;
    return bit_cast<Bits>(
        integer_result<op, Format>(bit_cast<Unsigned>(cell), bit_cast<Unsigned>(operand)));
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

  // Vectors do not use the hardware's 16-bit min and max. Each lane would need the test for NaN
  // below, and nvcc would copy the caller's loop for every combination of the answers.
  __device__ Bits operator()(Bits cell) const {
    if constexpr (has_extremum_instruction<op, Format>) {
      const Bits best = extremum<op>(Format{}, cell, operand);
      return is_nan<Format>(operand) ? cell : best;  // a NaN cell would lose its payload
    } else {
      return apply<op, Format>(cell, operand);
    }
  }
};

// Each commit of a min or max leaves most rivals with nothing to write, so contention ends itself.
template <class Update>
inline constexpr bool settles = false;
template <Op op, class Format>
inline constexpr bool settles<Operation<op, Format>> = is_extremum<op>;

// Rewrites sub as add, and bool arithmetic as logic on a byte, so that nothing downstream meets
// either.
template <Op op, class T>
__device__ auto make_operation(const T& value) {
  using Format = FormatOf<T>;
  const auto operand = to_bits(value);
  if constexpr (op == Op::sub) {
    return Operation<Op::add, Format>{negate<Format>(operand)};
  } else if constexpr (Format::kind != Kind::boolean) {
    return Operation<op, Format>{operand};
  } else if constexpr (op == Op::add || is_max<op>) {
    return Operation<Op::bit_or, Integer<Bits8>>{operand};
  } else if constexpr (op == Op::mul || is_min<op>) {
    return Operation<Op::bit_and, Integer<Bits8>>{operand};
  } else {
    return Operation<op, Integer<Bits8>>{operand};
  }
}

}  // namespace atomcheck::detail
