#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/soft_float.h"

namespace atomcheck::ir {
namespace {

using Bits = std::uint64_t;

// Signed types are sign-extended; the others are zero-extended already.
Bits extend(Type type, Bits value) {
  if (!is_signed(type)) return value;
  return (value ^ sign_bit_of(type)) - sign_bit_of(type);
}

std::int64_t as_signed(Type type, Bits value) {
  return static_cast<std::int64_t>(extend(type, value));
}

bool integer_less(Type type, Bits a, Bits b) {
  return is_signed(type) ? as_signed(type, a) < as_signed(type, b) : a < b;
}

Bits shift_right(Type type, Bits value, std::uint32_t count) {
  if (is_signed(type)) return static_cast<Bits>(as_signed(type, value) >> std::min(count, 63U));
  return count < 64 ? value >> count : 0;
}

Bits permute(std::uint32_t low, std::uint32_t high, Bits selector) {
  const Bits bytes = Bits{high} << 32 | low;
  Bits result = 0;
  for (unsigned place = 0; place < 4; ++place) {
    const Bits nibble = selector >> (4 * place);
    Bits byte = bytes >> (8 * (nibble & 7)) & 0xff;
    if ((nibble & 8) != 0) byte = byte >= 0x80 ? 0xff : 0;
    result |= byte << (8 * place);
  }
  return result;
}

Bits reverse_bits(Type type, Bits value) {
  Bits result = 0;
  for (unsigned bit = 0; bit < width_of(type); ++bit) result = result << 1 | (value >> bit & 1);
  return result;
}

Bits mul_high(Type type, Bits a, Bits b) {
  if (!is_signed(type)) {
    return static_cast<Bits>(static_cast<unsigned __int128>(a) * b >> width_of(type));
  }
  const __int128 product = static_cast<__int128>(as_signed(type, a)) * as_signed(type, b);
  return static_cast<Bits>(product >> width_of(type));
}

Bits integer_div(Type type, Bits a, Bits b) {
  if (b == 0) return ~Bits{0};
  if (!is_signed(type)) return a / b;
  if (b == mask_of(type)) return 0 - a;
  return static_cast<Bits>(as_signed(type, a) / as_signed(type, b));
}

Bits integer_arithmetic(Primitive primitive, Type type, Bits a, Bits b, Bits c) {
  switch (primitive) {
    case Primitive::add: return a + b;
    case Primitive::sub: return a - b;
    case Primitive::mul: return a * b;
    case Primitive::mul_high: return mul_high(type, a, b);
    case Primitive::div: return integer_div(type, a, b);
    case Primitive::rem: return a - integer_div(type, a, b) * b;
    case Primitive::fma: return a * b + c;
    case Primitive::min: return integer_less(type, a, b) ? a : b;
    case Primitive::max: return integer_less(type, a, b) ? b : a;
    case Primitive::equal: return a == b;
    case Primitive::less: return integer_less(type, a, b);
    case Primitive::less_equal: return !integer_less(type, b, a);
    default: return 0;
  }
}

// Orders floats that are not NaN, with both zeros at 0.
std::int64_t rank(Type type, Bits value) {
  const auto size = static_cast<std::int64_t>(soft::magnitude(type, value));
  return (value & sign_bit_of(type)) != 0 ? -size : size;
}

Bits extremum(Type type, bool least, Bits a, Bits b) {
  if (soft::is_nan(type, a)) return b;
  if (soft::is_nan(type, b)) return a;
  if (rank(type, a) == rank(type, b)) return least ? a | b : a & b;
  return (rank(type, a) < rank(type, b)) == least ? a : b;
}

Bits flush_subnormal(Type type, Bits value) {
  const bool tiny = soft::magnitude(type, value) < soft::smallest_normal(type);
  return tiny ? value & sign_bit_of(type) : value;
}

Bits nan_result(const Compute& compute, Bits a, Bits b, Bits c) {
  const Primitive primitive = compute.primitive;
  if (primitive == Primitive::sqrt || primitive == Primitive::round_to_integer) b = 0;
  if (primitive != Primitive::fma) c = 0;
  if (primitive == Primitive::div) std::swap(a, b);
  for (const Bits operand : {b, c, a}) {
    if (compute.type == Type::f64 && soft::is_nan(Type::f64, operand)) {
      return operand | soft::smallest_normal(Type::f64) >> 1;
    }
  }
  return soft::default_nan(compute.type);
}

Bits soft_arithmetic(const Compute& compute, Bits a, Bits b, Bits c) {
  const Type type = compute.type;
  const Rounding rounding = compute.rounding;
  switch (compute.primitive) {
    case Primitive::add: return soft::add(type, rounding, a, b);
    case Primitive::sub: return soft::add(type, rounding, a, b ^ sign_bit_of(type));
    case Primitive::mul: return soft::mul(type, rounding, a, b);
    case Primitive::div: return soft::div(type, rounding, a, b);
    case Primitive::fma: return soft::fma(type, rounding, a, b, c);
    case Primitive::sqrt: return soft::sqrt(type, rounding, a);
    case Primitive::min: return extremum(type, true, a, b);
    case Primitive::max: return extremum(type, false, a, b);
    case Primitive::round_to_integer: return soft::round_to_integer(type, rounding, a);
    default: return 0;
  }
}

template <typename Float, typename Word>
Bits host_arithmetic(const Compute& compute, Bits a, Bits b, Bits c) {
  const auto x = std::bit_cast<Float>(static_cast<Word>(a));
  const auto y = std::bit_cast<Float>(static_cast<Word>(b));
  const auto z = std::bit_cast<Float>(static_cast<Word>(c));
  const auto rounded = [](double result) {
    return std::bit_cast<Word>(static_cast<Float>(result));
  };
  switch (compute.primitive) {
    case Primitive::add: return std::bit_cast<Word>(x + y);
    case Primitive::sub: return std::bit_cast<Word>(x - y);
    case Primitive::mul: return std::bit_cast<Word>(x * y);
    case Primitive::div: return std::bit_cast<Word>(x / y);
    case Primitive::fma: return std::bit_cast<Word>(std::fma(x, y, z));
    case Primitive::sqrt: return std::bit_cast<Word>(std::sqrt(x));
    case Primitive::exp2: return rounded(std::exp2(double{x}));
    case Primitive::log2: return rounded(std::log2(double{x}));
    case Primitive::sine: return rounded(std::sin(double{x}));
    case Primitive::cosine: return rounded(std::cos(double{x}));
    case Primitive::tanh: return rounded(std::tanh(double{x}));
    default: return soft_arithmetic(compute, a, b, c);
  }
}

Bits rounded_arithmetic(const Compute& compute, Bits a, Bits b, Bits c) {
  if (compute.rounding == Rounding::nearest_even) {
    if (compute.type == Type::f32) return host_arithmetic<float, std::uint32_t>(compute, a, b, c);
    if (compute.type == Type::f64) return host_arithmetic<double, std::uint64_t>(compute, a, b, c);
  }
  return soft_arithmetic(compute, a, b, c);
}

Bits float_arithmetic(const Compute& compute, Bits a, Bits b, Bits c) {
  const Type type = compute.type;
  const bool ordered = !soft::is_nan(type, a) && !soft::is_nan(type, b);
  switch (compute.primitive) {
    case Primitive::equal: return ordered && rank(type, a) == rank(type, b);
    case Primitive::less: return ordered && rank(type, a) < rank(type, b);
    case Primitive::less_equal: return ordered && rank(type, a) <= rank(type, b);
    case Primitive::unordered: return !ordered;
    case Primitive::flush_subnormal: return flush_subnormal(type, a);
    default: break;
  }
  const Bits result = rounded_arithmetic(compute, a, b, c);
  return soft::is_nan(type, result) ? nan_result(compute, a, b, c) : result;
}

Bits carry_nan_over(Type from, Type to, Bits nan) {
  const Bits payload = nan << (64 - soft::fraction_bits(from)) >> (64 - soft::fraction_bits(to));
  const Bits sign = (nan & sign_bit_of(from)) != 0 ? sign_bit_of(to) : 0;
  return sign | soft::infinity(to) | soft::smallest_normal(to) >> 1 | payload;
}

Bits convert(const Compute& compute, Bits value) {
  const Type from = compute.type;
  const Type to = compute.result_type;
  if (!is_float(from)) {
    const Bits wide = extend(from, value);
    if (!is_float(to)) return wide & mask_of(to);
    const bool negative = is_signed(from) && as_signed(from, value) < 0;
    return soft::from_integer(to, compute.rounding, negative, negative ? 0 - wide : wide);
  }
  if (!is_float(to)) return soft::to_integer(from, to, compute.rounding, value);
  const bool keeps_payload = from == Type::f64 || to == Type::f64;
  if (keeps_payload && soft::is_nan(from, value)) return carry_nan_over(from, to, value);
  return soft::convert(from, to, compute.rounding, value);
}

Bits update_lane(const Atomic& atomic, Space space, Bits old, Bits value, Bits expected) {
  const auto apply = [&](Primitive primitive, Bits a, Bits b) {
    return evaluate(Compute{primitive, atomic.type}, a, b, 0);
  };
  const auto flush = [&](Bits bits) {
    const bool flushes = atomic.type == Type::f32 && space == Space::global;
    return flushes ? flush_subnormal(Type::f32, bits) : bits;
  };
  switch (atomic.op) {
    case AtomicOp::exchange: return value;
    case AtomicOp::compare_exchange: return old == expected ? value : old;
    case AtomicOp::add: return flush(apply(Primitive::add, flush(old), flush(value)));
    case AtomicOp::min: return apply(Primitive::min, old, value);
    case AtomicOp::max: return apply(Primitive::max, old, value);
    case AtomicOp::bit_and: return old & value;
    case AtomicOp::bit_or: return old | value;
    case AtomicOp::bit_xor: return old ^ value;
    case AtomicOp::increment: return old >= value ? 0 : old + 1;
    case AtomicOp::decrement: return old == 0 || old > value ? value : old - 1;
  }
  return old;
}

}  // namespace

std::uint64_t evaluate(const Compute& compute, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const Type type = compute.type;
  const Bits mask = mask_of(type);
  const auto b32 = static_cast<std::uint32_t>(b);
  a &= mask;
  b &= mask;
  switch (compute.primitive) {
    case Primitive::move: return a;
    case Primitive::select: return (c & 1) != 0 ? a : b;
    case Primitive::bit_and: return a & b;
    case Primitive::bit_or: return a | b;
    case Primitive::bit_xor: return a ^ b;
    case Primitive::shift_left: return b32 < 64 ? a << b32 & mask : 0;
    case Primitive::shift_right: return shift_right(type, a, b32) & mask;
    case Primitive::permute: return permute(static_cast<std::uint32_t>(a), b32, c);
    case Primitive::count_ones: return std::popcount(a);
    case Primitive::count_leading_zeros: return std::countl_zero(a) - (64 - width_of(type));
    case Primitive::reverse_bits: return reverse_bits(type, a);
    case Primitive::convert: return convert(compute, a);
    default: break;
  }
  if (is_float(type)) return float_arithmetic(compute, a, b, c & mask);
  return integer_arithmetic(compute.primitive, type, a, b, c) & mask;
}

std::uint64_t evaluate(const Atomic& atomic, Space space, std::uint64_t old, std::uint64_t value,
                       std::uint64_t expected) {
  Bits result = 0;
  for (unsigned lane = 0; lane < atomic.lanes; ++lane) {
    const unsigned shift = lane * width_of(atomic.type);
    const auto cut = [&](Bits bits) { return bits >> shift & mask_of(atomic.type); };
    result |= update_lane(atomic, space, cut(old), cut(value), cut(expected)) << shift;
  }
  return result;
}

}  // namespace atomcheck::ir
