#include "oracle/oracle.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <mpfr.h>

#include "model/names.h"
#include "support/tests/property.h"

namespace atomcheck::oracle {
namespace {

// Every float format fits in a double, so doubles carry values to and from MPFR.
double as_double(Format format, Bits value) {
  if (format == Format::f64) return std::bit_cast<double>(value);
  const double sign = (value & sign_bit(format)) != 0 ? -1 : 1;
  if (!is_finite(format, value)) return is_nan(format, value) ? NAN : sign * INFINITY;
  const int bits = static_cast<int>(facts(format).fraction_bits);
  const int field = static_cast<int>(magnitude(format, value) >> bits);
  const double fraction = std::ldexp(static_cast<double>(value % smallest_normal(format)), -bits);
  return sign *
         std::ldexp(fraction + (field == 0 ? 0 : 1), std::max(field, 1) - exponent_bias(format));
}

int mpfr_operate(Op op, mpfr_ptr result, mpfr_srcptr left, mpfr_srcptr right) {
  switch (op) {
    case Op::add: return mpfr_add(result, left, right, MPFR_RNDN);
    case Op::sub: return mpfr_sub(result, left, right, MPFR_RNDN);
    case Op::mul: return mpfr_mul(result, left, right, MPFR_RNDN);
    case Op::div: return mpfr_div(result, left, right, MPFR_RNDN);
    case Op::min: return mpfr_min(result, left, right, MPFR_RNDN);
    default: return mpfr_max(result, left, right, MPFR_RNDN);
  }
}

double by_mpfr(Format format, Op op, Bits old, Bits operand) {
  const int precision = static_cast<int>(facts(format).fraction_bits) + 1;
  mpfr_set_emin(3 - exponent_bias(format) - precision);
  mpfr_set_emax(exponent_bias(format) + 1);
  mpfr_t left, right, result;
  mpfr_inits2(precision, left, right, result, nullptr);
  mpfr_set_d(left, as_double(format, old), MPFR_RNDN);
  mpfr_set_d(right, as_double(format, operand), MPFR_RNDN);
  mpfr_subnormalize(result, mpfr_operate(op, result, left, right), MPFR_RNDN);
  const double value = mpfr_get_d(result, MPFR_RNDN);
  mpfr_clears(left, right, result, nullptr);
  return value;
}

std::vector<Bits> edge_values(Format format) {
  const Format lane = lane_format(format);
  std::vector<Bits> values;
  for (const Bits centre : {Bits{0}, Bits{4}, smallest_normal(lane), from_scaled(lane, 1),
                            from_scaled(lane, 1, -1), infinity(lane), quiet_nan(lane)}) {
    for (const Bits value : {centre - 1, centre, centre + 1}) {
      values.push_back(value & mask_of(format));
      values.push_back((value ^ sign_bit(format)) & mask_of(format));
    }
  }
  return values;
}

// Every pair of edges, then random pairs: far apart, close enough to cancel, and with few bits
// set, which makes ties.
std::vector<std::pair<Bits, Bits>> operand_pairs(Format format, int random_pairs) {
  std::vector<std::pair<Bits, Bits>> pairs;
  const std::vector<Bits> edges = edge_values(format);
  for (const Bits left : edges) {
    for (const Bits right : edges) pairs.emplace_back(left, right);
  }
  std::mt19937_64 random(static_cast<unsigned>(format));
  const auto shift = [&] { return random() % width_of(format); };
  const auto draw = [&] { return random() & mask_of(format); };
  for (int count = 0; count < random_pairs; count += 4) {
    const Bits left = draw();
    const Bits near = left ^ (draw() >> shift()) ^ (draw() & sign_bit(format));
    pairs.emplace_back(left, draw());
    pairs.emplace_back(left, near);
    pairs.emplace_back(left, near & (~Bits{0} << shift()));
    pairs.emplace_back(left >> shift(), draw() & (~Bits{0} << shift()));
  }
  return pairs;
}

std::string call_text(Format format, Op op, Bits old, Bits operand) {
  return describe(format, old) + " " + std::string(name_of(op)) + " " + describe(format, operand);
}

TEST(ExactPath, AgreesWithMpfr) {
  for (const Format format : {Format::f16, Format::bf16, Format::f32, Format::f64}) {
    for (const auto& [old, operand] : operand_pairs(format, 20000)) {
      for (const Op op : {Op::add, Op::sub, Op::mul, Op::div, Op::min, Op::max}) {
        const double wanted = by_mpfr(format, op, old, operand);
        const Bits result = apply_exact(format, op, old, operand);
        const bool same = std::isnan(wanted) ? result == quiet_nan(format)
                                             : std::bit_cast<Bits>(as_double(format, result)) ==
                                                   std::bit_cast<Bits>(wanted);
        ASSERT_TRUE(same) << call_text(format, op, old, operand) << " is " << wanted;
      }
    }
  }
}

TEST(FastPath, AgreesWithTheExactOne) {
  for (const Format format : every<Format>()) {
    if (bytes_of(format) > sizeof(Bits)) continue;
    for (const auto& [old, operand] : operand_pairs(format, is_float(format) ? 40000 : 4000)) {
      for (const Op op : {Op::add, Op::sub, Op::mul, Op::div}) {
        if (!has_meaning(format, op)) continue;
        ASSERT_EQ(apply(format, op, old, operand), apply_exact(format, op, old, operand))
            << call_text(format, op, old, operand);
      }
    }
  }
}

// Near another value and with its low bits cleared, so that sums cancel and roundings tie.
Bits any_operand_for(Format format, Bits other) {
  if (any_below(4) == 0) return any_of(edge_values(format));
  const Bits near = other ^ (any_bits() & mask_of(format)) >> any_below(width_of(format));
  return (near ^ (any_bits() & sign_bit(format))) & ~Bits{0} << any_below(width_of(format));
}

TEST(FastPath, AgreesWithTheExactOneOnAnyCall) {
  EXPECT_TRUE(holds_for(3000, [] {
    const Format format = any_of(every<Format>());
    RC_PRE(bytes_of(format) <= sizeof(Bits));
    const Bits mask = format == Format::boolean ? 1 : mask_of(format);
    const Bits old = any_operand_for(format, any_bits()) & mask;
    const Bits operand = any_operand_for(format, old) & mask;
    const Bits expected = any_bool() ? old : operand;
    const NanRule nan = any_of(every<NanRule>());
    for (const Op op : every<Op>()) {
      if (!has_meaning(format, op) || !has_lane_arithmetic({format, op})) continue;
      if (!is_defined(format, op, old, operand)) continue;
      if (apply(format, op, old, operand, expected, nan) !=
          apply_exact(format, op, old, operand, expected, nan)) {
        RC_FAIL(call_text(format, op, old, operand));
      }
    }
  }));
}

TEST(Integers, WrapAndTruncate) {
  EXPECT_EQ(apply(Format::u8, Op::add, 0xff, 2), 1U);
  EXPECT_EQ(apply(Format::i16, Op::sub, 0, 1), 0xffffU);
  EXPECT_EQ(apply(Format::i8, Op::mul, 0x40, 0xfe), 0x80U);
  EXPECT_EQ(apply(Format::i8, Op::div, 0xf9, 2), 0xfdU);
  EXPECT_EQ(apply(Format::u8, Op::div, 0xf9, 2), 0x7cU);
}

TEST(Integers, CompareBySignedness) {
  EXPECT_EQ(apply(Format::i8, Op::min, 0xff, 1), 0xffU);
  EXPECT_EQ(apply(Format::u8, Op::min, 0xff, 1), 1U);
  EXPECT_EQ(apply(Format::i64, Op::max, ~Bits{0}, 0), 0U);
}

TEST(Integers, HaveBitwiseOps) {
  EXPECT_EQ(apply(Format::u8, Op::bit_and, 6, 3), 2U);
  EXPECT_EQ(apply(Format::u8, Op::bit_or, 6, 3), 7U);
  EXPECT_EQ(apply(Format::u8, Op::bit_xor, 6, 3), 5U);
}

TEST(Integers, HaveTwoUndefinedDivisions) {
  EXPECT_FALSE(is_defined(Format::u32, Op::div, 1, 0));
  EXPECT_FALSE(is_defined(Format::i8, Op::div, 0x80, 0xff));
  EXPECT_TRUE(is_defined(Format::u8, Op::div, 0x80, 0xff));
  EXPECT_TRUE(is_defined(Format::f32, Op::div, 1, 0));
}

TEST(Bools, AddAsOrAndMultiplyAsAnd) {
  for (const Bits old : {0, 1}) {
    for (const Bits operand : {0, 1}) {
      EXPECT_EQ(apply(Format::boolean, Op::add, old, operand), old | operand);
      EXPECT_EQ(apply(Format::boolean, Op::max, old, operand), old | operand);
      EXPECT_EQ(apply(Format::boolean, Op::mul, old, operand), old & operand);
      EXPECT_EQ(apply(Format::boolean, Op::min, old, operand), old & operand);
    }
  }
}

TEST(Floats, FollowTheNanRule) {
  EXPECT_EQ(apply(Format::f16, Op::max, 0x7e01, 0x3c00, 0, NanRule::ignore), 0x3c00U);
  EXPECT_EQ(apply(Format::f16, Op::max, 0x7e01, 0x3c00, 0, NanRule::propagate), 0x7e00U);
}

TEST(Floats, MoveAsBits) {
  EXPECT_EQ(apply(Format::f16, Op::exch, 0, 0x7c01), 0x7c01U);
  EXPECT_EQ(apply(Format::f16, Op::cas, 0x7c01, 5, 0x7c01), 5U);
  EXPECT_EQ(apply(Format::f16, Op::cas, 0x8000, 5, 0), 0x8000U);
}

TEST(Floats, AreTinyBeforeRounding) {
  ASSERT_EQ(apply(Format::f16, Op::mul, 0x0400, 0x3bff), 0x0400U);
  EXPECT_TRUE(is_tiny(Format::f16, Op::mul, 0x0400, 0x3bff));
  EXPECT_TRUE(is_tiny(Format::f16, Op::sub, 0x0401, 0x0400));
  EXPECT_FALSE(is_tiny(Format::f16, Op::mul, 0x0400, 0x3c00));
  EXPECT_FALSE(is_tiny(Format::f16, Op::sub, 0x0400, 0x0400));
}

TEST(Packed, WorksByLaneButComparesTheWhole) {
  EXPECT_EQ(apply(Format::f16x2, Op::add, 0x3c004000, 0x3c003c00), 0x40004200U);
  EXPECT_EQ(apply(Format::f16x2, Op::cas, 0x3c004000, 1, 0x00004000), 0x3c004000U);
}

TEST(FromScaled, RoundsFloatsAndWrapsIntegers) {
  EXPECT_EQ(from_scaled(Format::f16, 3, -1), 0x3e00U);
  EXPECT_EQ(from_scaled(Format::f16, 2049), 0x6800U);
  EXPECT_EQ(from_scaled(Format::f16, -1, -24), 0x8001U);
  EXPECT_EQ(from_scaled(Format::f16, 1, 1 << 30), 0x7c00U);
  EXPECT_EQ(from_scaled(Format::i8, -7, -1), 0xfdU);
  EXPECT_EQ(from_scaled(Format::u8, 3, 7), 0x80U);
}

}  // namespace
}  // namespace atomcheck::oracle
