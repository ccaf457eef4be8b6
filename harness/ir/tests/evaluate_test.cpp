#include "ir/evaluate.h"

#include <gtest/gtest.h>

namespace atomcheck::ir {
namespace {

using enum Primitive;
using enum Type;

struct Example {
  Primitive primitive;
  Type type;
  std::uint64_t a, b, result;
  std::uint64_t c = 0;
};

void expect_all(std::initializer_list<Example> examples) {
  int row = 0;
  for (const auto& [primitive, type, a, b, result, c] : examples) {
    EXPECT_EQ(evaluate(Compute{primitive, type}, a, b, c), result) << "row " << row++;
  }
}

constexpr std::uint64_t all_ones = ~std::uint64_t{0};
constexpr std::uint64_t top_bit = std::uint64_t{1} << 63;

TEST(Evaluate, IntegersWrapAndReadOnlyTheirWidth) {
  expect_all({
      {move, u8, 0x1ff, 0, 0xff},
      {add, s16, 0x1'ffff, 2, 1},
      {sub, s32, 0, 1, 0xffff'ffff},
      {mul, u32, 0x1'0001, 0x1'0001, 0x2'0001},
      {fma, u8, 16, 17, 19, 3},
      {mul_high, u64, all_ones, all_ones, all_ones - 1},
      {mul_high, s64, all_ones, 1, all_ones},
      {mul_high, s16, 0x8000, 0x8000, 0x4000},
      {min, s8, 0x80, 1, 0x80},
      {max, u8, 0x80, 1, 0x80},
      {less, s32, 0xffff'ffff, 0, 1},
      {less_equal, u32, 0xffff'ffff, 0, 0},
      {equal, u16, 0x1'0005, 5, 1},
      {select, u16, 0x1'0005, 7, 5, 1},
  });
}

TEST(Evaluate, DivisionHasNoUndefinedCorner) {
  expect_all({
      {div, s32, 0xffff'fff9, 2, 0xffff'fffd},
      {rem, s32, 0xffff'fff9, 2, 0xffff'ffff},
      {div, s32, 0xffff'fff9, 0, 0xffff'ffff},
      {rem, u32, 7, 0, 7},
      {div, s64, top_bit, all_ones, top_bit},
      {rem, s64, top_bit, all_ones, 0},
      {div, u64, top_bit, all_ones, 0},
  });
}

TEST(Evaluate, BitOperationsClampTheirCounts) {
  expect_all({
      {shift_left, u16, 1, 0x1'0000, 0},
      {shift_left, u64, 1, 64, 0},
      {shift_right, u64, top_bit, 64, 0},
      {shift_right, s16, 0x8000, 200, 0xffff},
      {permute, u32, 0x3322'1180, 0x7766'5544, 0xff77'4411, 0xf'8741},
      {count_ones, u32, all_ones, 0, 32},
      {count_leading_zeros, u32, 0, 0, 32},
      {reverse_bits, u32, 3, 0, 0xc000'0000},
  });
}

TEST(Evaluate, NansAndZerosAreAsOnTheHardware) {
  expect_all({
      {add, f32, 0xffc0'0001, 0, 0x7fff'ffff},
      {mul, f16, 0x7c00, 0, 0x7fff},
      {add, f64, 0, 0x7ff0'0000'0000'0001, 0x7ff8'0000'0000'0001},
      {add, f64, 0x7ff8'0000'0000'0001, 0x7ff8'0000'0000'0002, 0x7ff8'0000'0000'0002},
      {div, f64, 0, 0, 0xfff8'0000'0000'0000},
      {min, f16, 0x7e01, 0x3c00, 0x3c00},
      {max, bf16, 0xffc1, 0x7fc2, 0x7fff},
      {min, f16, 0, 0x8000, 0x8000},
      {max, f16, 0x8000, 0, 0},
      {max, f16, 0xbc00, 0xc000, 0xbc00},
      {equal, f16, 0x8000, 0, 1},
      {equal, f16, 0x7e00, 0x7e00, 0},
      {less, f16, 0xc000, 0xbc00, 1},
      {less_equal, f16, 0, 0x7e00, 0},
      {unordered, f16, 0x7c00, 0xfc01, 1},
      {flush_subnormal, f32, 0x807f'ffff, 0, 0x8000'0000},
      {flush_subnormal, f32, 0x0080'0000, 0, 0x0080'0000},
  });
}

TEST(Evaluate, ConversionsToIntegersExtendOrClamp) {
  const auto converted = [](Type from, Type to, std::uint64_t value) {
    return evaluate(Compute{convert, from, to}, value, 0, 0);
  };
  EXPECT_EQ(converted(s8, u32, 0x180), 0xffff'ff80U);
  EXPECT_EQ(converted(u8, s32, 0x180), 0x80U);
  EXPECT_EQ(converted(f16, s8, 0xfc00), 0x80U);
  EXPECT_EQ(converted(f16, u8, 0xbc00), 0U);
  EXPECT_EQ(converted(f16, u8, 0x5c00), 0xffU);
  EXPECT_EQ(converted(f32, s32, 0x7fc0'0000), 0U);
  EXPECT_EQ(converted(f32, u64, 0x7fc0'0000), top_bit);
  EXPECT_EQ(converted(f64, s32, all_ones), 0x8000'0000U);
}

TEST(EvaluateAtomic, FloatAddFlushesOnlyInGlobalMemory) {
  const Atomic atomic{AtomicOp::add, f32};
  EXPECT_EQ(evaluate(atomic, Space::global, 1, 1, 0), 0U);
  EXPECT_EQ(evaluate(atomic, Space::global, 0x0080'0001, 0x8080'0000, 0), 0U);
  EXPECT_EQ(evaluate(atomic, Space::shared, 1, 1, 0), 2U);
}

TEST(EvaluateAtomic, APackedAddOfZeroRewritesTheOtherLane) {
  const Atomic atomic{AtomicOp::add, f16, 2};
  EXPECT_EQ(evaluate(atomic, Space::global, 0x8000'3c00, 0x3c00, 0), 0x4000U);
  EXPECT_EQ(evaluate(atomic, Space::global, 0x7e01'0001, 1, 0), 0x7fff'0002U);
}

TEST(EvaluateAtomic, IntegerOps) {
  const auto stored = [](AtomicOp op, std::uint64_t old, std::uint64_t value) {
    return evaluate(Atomic{op, s32}, Space::global, old, value, 5);
  };
  EXPECT_EQ(stored(AtomicOp::compare_exchange, 5, 9), 9U);
  EXPECT_EQ(stored(AtomicOp::compare_exchange, 6, 9), 6U);
  EXPECT_EQ(stored(AtomicOp::min, 1, 0xffff'ffff), 0xffff'ffffU);
  EXPECT_EQ(stored(AtomicOp::increment, 8, 9), 9U);
  EXPECT_EQ(stored(AtomicOp::increment, 9, 9), 0U);
  EXPECT_EQ(stored(AtomicOp::decrement, 9, 9), 8U);
  EXPECT_EQ(stored(AtomicOp::decrement, 0, 9), 9U);
  EXPECT_EQ(stored(AtomicOp::decrement, 10, 9), 9U);
}

}  // namespace
}  // namespace atomcheck::ir
