// The operations, and which formats have them. Every compile error about a cell is here.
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
  inc,
  dec,
  exchange,
  update,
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
inline constexpr bool is_extremum = is_min<op> || is_max<op>;
template <Op op>
inline constexpr bool is_bitwise = op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
template <Op op>
inline constexpr bool wraps_at_limit = op == Op::inc || op == Op::dec;
template <Op op>
inline constexpr bool replaces_whole = op == Op::exchange || op == Op::update;

template <class Format>
inline constexpr bool is_unsigned = false;
template <class T>
inline constexpr bool is_unsigned<Integer<T>> = !Integer<T>::is_signed;

// Callers branch on `value`, so that no second error follows the assertion.
template <class T, Op op>
struct Require {
  static constexpr Kind kind = FormatOf<T>::kind;
  static constexpr bool known_type =
      kind == Kind::opaque ? replaces_whole<op> : kind != Kind::unsupported;
  static constexpr bool is_number = known_type && kind != Kind::indexed;
  static constexpr bool bitwise_on_float =
      is_bitwise<op> && (kind == Kind::floating || kind == Kind::vector);
  static constexpr bool inverse_on_bool = (op == Op::sub || op == Op::div) && kind == Kind::boolean;
  static constexpr bool signed_limit = is_number && wraps_at_limit<op> && !is_unsigned<FormatOf<T>>;
  static constexpr bool arithmetic_on_indexed =
      kind == Kind::indexed && !is_extremum<op> && !replaces_whole<op>;
  static constexpr bool odd_size =
      known_type && op == Op::exchange && sizeof(T) != sizeof(BitsOf<T>);
  static constexpr bool too_wide = known_type && sizeof(T) > 8 && 0 < target_sm&& target_sm < 90 &&
                                   (kind != Kind::vector || replaces_whole<op>);

  static_assert(known_type,
                "atomcheck: unsupported cell type. Arithmetic needs a bool, an integer, one of "
                "CUDA's float or float vector types, or a wrapper that atomcheck::StoredAs maps to "
                "one of the same size and alignment. fetch_update takes any trivially copyable "
                "type of up to 16 bytes. No cell may be const or volatile");
  static_assert(!bitwise_on_float, "atomcheck: and, or and xor need an integer or bool cell");
  static_assert(!inverse_on_bool, "atomcheck: sub and div have no meaning for a bool cell");
  static_assert(!signed_limit, "atomcheck: inc and dec need an unsigned integer cell");
  static_assert(!arithmetic_on_indexed, "atomcheck: an Indexed cell has no arithmetic");
  static_assert(!odd_size, "atomcheck: only fetch_update takes a size that is no power of two");
  static_assert(!too_wide, "atomcheck: updating more than 8 bytes as a whole needs sm_90");

  static constexpr bool value = known_type && !bitwise_on_float && !inverse_on_bool &&
                                !signed_limit && !arithmetic_on_indexed && !odd_size && !too_wide;
};

}  // namespace atomcheck::detail
