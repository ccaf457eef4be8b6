// The operations, and which formats have them. Every compile error that a caller can earn is here.
#pragma once

#include "../nan.cuh"
#include "formats.cuh"

namespace atomcheck::detail {

enum class Op {
  add,
  sub,
  mul,
  div,
  min,
  max,
  min_or_nan,
  max_or_nan,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
};

template <Nan nan>
inline constexpr Op min_op = nan == Nan::ignore ? Op::min : Op::min_or_nan;
template <Nan nan>
inline constexpr Op max_op = nan == Nan::ignore ? Op::max : Op::max_or_nan;

template <Op op>
inline constexpr bool is_min = op == Op::min || op == Op::min_or_nan;
template <Op op>
inline constexpr bool is_max = op == Op::max || op == Op::max_or_nan;
template <Op op>
inline constexpr bool is_bitwise = op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;

// Callers branch on `value`, so that no second error follows the assertion.
template <class T, Op op = Op::exchange>
struct Require {
  static constexpr Kind kind = FormatOf<T>::kind;
  static constexpr bool known_type = kind != Kind::unsupported;
  static constexpr bool bitwise_on_float =
      is_bitwise<op> && (kind == Kind::floating || kind == Kind::pair);
  static constexpr bool inverse_on_bool = (op == Op::sub || op == Op::div) && kind == Kind::boolean;

  static_assert(known_type,
                "atomcheck: unsupported cell type. Use a non-const, non-volatile bool, integer, "
                "float, double, __half, __nv_bfloat16, __half2 or __nv_bfloat162, or specialise "
                "atomcheck::StoredAs for a wrapper of the same size and alignment");
  static_assert(!bitwise_on_float, "atomcheck: and, or and xor need an integer or bool cell");
  static_assert(!inverse_on_bool, "atomcheck: sub and div have no meaning for a bool cell");

  static constexpr bool value = known_type && !bitwise_on_float && !inverse_on_bool;
};

}  // namespace atomcheck::detail
