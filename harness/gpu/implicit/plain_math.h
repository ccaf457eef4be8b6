// The math over which the GPU runs an op's step. It knows only the plain cases: floats that are
// normal or zero, and divisions that have a result. At any other it raises `doubt`.
#pragma once

#include <bit>
#include <cstdint>

#include "launch/implicit_abi.h"

namespace atomcheck::gpu {

class PlainMath {
 public:
  constexpr PlainMath(const launch::NumberFormat& format, bool& doubt)
      : format_(format), doubt_(&doubt) {}

  constexpr Bits mask() const { return 2 * sign() - 1; }

  constexpr Bits add(Bits a, Bits b) const {
    return is_float() ? narrow(widen(a) + widen(b)) : (a + b) & mask();
  }
  constexpr Bits sub(Bits a, Bits b) const {
    return is_float() ? narrow(widen(a) - widen(b)) : (a - b) & mask();
  }
  constexpr Bits mul(Bits a, Bits b) const {
    return is_float() ? narrow(widen(a) * widen(b)) : a * b & mask();
  }
  constexpr Bits div(Bits a, Bits b) const {
    return is_float() ? narrow(widen(a) / widen(b)) : integer_quotient(a, b);
  }
  constexpr Bits min(Bits a, Bits b) const { return rank(a) < rank(b) ? a : b; }
  constexpr Bits max(Bits a, Bits b) const { return rank(a) > rank(b) ? a : b; }
  static constexpr Bits bit_and(Bits a, Bits b) { return a & b; }
  static constexpr Bits bit_or(Bits a, Bits b) { return a | b; }
  static constexpr Bits bit_xor(Bits a, Bits b) { return a ^ b; }
  constexpr Bits number(int value) const { return is_float() ? narrow(value) : value & mask(); }
  static constexpr bool equal(Bits a, Bits b) { return a == b; }
  static constexpr bool less(Bits a, Bits b) { return a < b; }
  static constexpr Bits select(bool condition, Bits a, Bits b) { return condition ? a : b; }

  // What a call of the op makes of `old`.
  template <std::size_t row = 0>
  constexpr Bits apply(Op op, Bits old, Bits operand, Bits expected) const {
    if constexpr (row == std::tuple_size_v<OpTable>) {
      *doubt_ = true;
      return old;
    } else {
      using Step = decltype(std::tuple_element_t<row, OpTable>::step);
      if constexpr (!std::is_null_pointer_v<Step>) {
        if (static_cast<std::size_t>(op) == row) return Step()(*this, old, operand, expected);
      }
      return apply<row + 1>(op, old, operand, expected);
    }
  }

 private:
  using OpTable = std::remove_const_t<decltype(op_table)>;

  static constexpr unsigned double_fraction_bits = 52;
  static constexpr Bits double_bias = 1023;
  static constexpr Bits double_sign = Bits{1} << 63;

  constexpr bool is_float() const { return format_.fraction_bits != 0; }
  constexpr Bits sign() const { return Bits{1} << (format_.width - 1); }
  constexpr unsigned dropped_bits() const { return double_fraction_bits - format_.fraction_bits; }
  constexpr Bits rebias() const { return (double_bias - format_.bias) << double_fraction_bits; }

  constexpr Bits plain_magnitude(Bits value) const {
    const Bits size = value & (sign() - 1);
    *doubt_ |= size >= format_.infinity || (size != 0 && size >> format_.fraction_bits == 0);
    return size;
  }

  constexpr double widen(Bits value) const {
    const Bits size = plain_magnitude(value);
    const Bits wide = size == 0 ? 0 : (size << dropped_bits()) + rebias();
    return std::bit_cast<double>(((value & sign()) != 0 ? double_sign : 0) | wide);
  }

  // Rounding twice is harmless: a double has over twice the precision of every narrower format.
  constexpr Bits narrow(double value) const {
    const Bits wide = std::bit_cast<Bits>(value) & ~double_sign;
    const Bits own_sign = wide == std::bit_cast<Bits>(value) ? 0 : sign();
    if (wide == 0) return own_sign;
    Bits size = wide - rebias();
    if (const unsigned dropped = dropped_bits(); dropped != 0) {
      size = (size + (Bits{1} << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
    }
    *doubt_ |=
        wide >> double_fraction_bits <= double_bias - format_.bias || size >= format_.infinity;
    return own_sign | size;
  }

  constexpr Bits rank(Bits value) const {
    if (!is_float()) return format_.is_signed ? value ^ sign() : value;
    const Bits size = plain_magnitude(value);
    return (value & sign()) != 0 ? sign() - 1 - size : sign() + size;
  }

  constexpr Bits integer_quotient(Bits a, Bits b) const {
    const Bits negative = format_.is_signed ? sign() : 0;
    if (b == 0 || (negative != 0 && a == negative && b == mask())) {
      *doubt_ = true;
      return a;
    }
    const Bits size = negated_if(a & negative, a) / negated_if(b & negative, b);
    return negated_if((a ^ b) & negative, size);
  }

  constexpr Bits negated_if(Bits condition, Bits value) const {
    return condition != 0 ? (0 - value) & mask() : value;
  }

  launch::NumberFormat format_;
  bool* doubt_;
};

}  // namespace atomcheck::gpu
