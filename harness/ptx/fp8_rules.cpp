// The conversions to and from pairs of 8-bit floats, in integer arithmetic.
#include "ptx/rules.h"

namespace atomcheck::ptx {
namespace {

struct Fp8 {
  std::uint64_t fraction_bits;
  std::uint64_t bias;
  std::uint64_t largest;
};

constexpr Row<Fp8> fp8_pairs[] = {{"e4m3x2", {3, 7, 0x7e}}, {"e5m2x2", {2, 15, 0x7b}}};

Value narrowed_to_fp8(const Math& u32, const Fp8& fp8, Value f32) {
  const Value size = u32.bit_and(f32, 0x7fff'ffff);
  const Value exponent = u32.shift_right(size, 23);
  const Value is_normal = u32.less(127 - fp8.bias, exponent);
  const Value digits = u32.select(is_normal, u32.sub(size, (127 - fp8.bias) << 23),
                                  u32.bit_or(u32.bit_and(size, 0x7f'ffff), 0x80'0000));
  const std::uint64_t usual = 23 - fp8.fraction_bits;
  const Value dropped =
      u32.select(is_normal, usual, u32.min(u32.sub(128 - fp8.bias + usual, exponent), 31));
  const Value is_odd = u32.bit_and(u32.shift_right(digits, dropped), 1);
  const Value nearly_half = u32.low_bits(u32.sub(dropped, 1));
  const Value rounded = u32.shift_right(u32.add(digits, u32.add(nearly_half, is_odd)), dropped);
  const Value sign = u32.bit_and(u32.shift_right(f32, 24), 0x80);
  return u32.select(u32.less(0x7f80'0000, size), 0x7f,
                    u32.bit_or(sign, u32.min(rounded, fp8.largest)));
}

Value widened_to_f16(const Math& u32, const Fp8& fp8, Value byte) {
  const Value size = u32.bit_and(byte, 0x7f);
  Value half = u32.shift_left(size, 10 - fp8.fraction_bits);
  if (fp8.bias != 15) {
    // Its subnormals are normal in f16.
    half = u32.add(half, (15 - fp8.bias) << 10);
    half = u32.select(u32.less(size, 8), u32.add(0x1c00, u32.shift_left(size, 8)), half);
    half = u32.select(u32.less(size, 4), u32.add(0x1800, u32.shift_left(size, 9)), half);
    half = u32.select(u32.less(size, 2), u32.apply(Primitive::mul, size, 0x1800), half);
  }
  const Value is_nan = u32.less(fp8.largest + (fp8.bias == 15 ? 1 : 0), size);
  return u32.select(is_nan, 0x7fff, u32.bit_or(u32.shift_left(u32.bit_and(byte, 0x80), 8), half));
}

}  // namespace

bool lower_fp8_conversion(Step& step) {
  const std::optional<Fp8> fp8 = step.take_from(fp8_pairs);
  if (!fp8) return false;
  step.expect("rn");
  const Math u32 = step.on(Type::u32);
  const bool rectifies = step.take("relu");
  const auto rectified = [&](Type type, Value value) {
    return rectifies ? rectify(step.on(type), value) : value;
  };
  if (!step.take("satfinite")) {
    step.expect("f16x2");
    const Value pair = step.read(1, Type::u16);
    const auto half = [&](std::uint64_t shift) {
      return rectified(Type::f16, widened_to_f16(u32, *fp8, u32.shift_right(pair, shift)));
    };
    step.write(0, u32.bit_or(half(0), u32.shift_left(half(8), 16)));
    return true;
  }
  const bool from_halves = step.take("f16x2");
  step.require(from_halves || step.take("f32"));
  const auto byte = [&](unsigned lane) {
    const Value source =
        from_halves ? step.emitter.convert(Type::f16, Type::f32,
                                           u32.shift_right(step.read(1, Type::u32), 16 * lane))
                    : step.read(2 - lane, Type::f32);
    return narrowed_to_fp8(u32, *fp8, rectified(Type::f32, source));
  };
  step.write(0, u32.bit_or(byte(0), u32.shift_left(byte(1), 8)));
  return true;
}

}  // namespace atomcheck::ptx
