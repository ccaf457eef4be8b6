#include "symbolic/remainder.h"

#include <gtest/gtest.h>

namespace atomcheck::symbolic {
namespace {

TEST(Remainders, AreRecognisedOnlyWithAReciprocalThatIsExact) {
  Terms terms;
  const Term x = terms.variable(32);
  const auto remainder_by = [&](Bits divisor, Bits reciprocal, Bits shift) {
    const Term high = apply(Primitive::mul_high, Type::u32, x, terms.constant(reciprocal));
    const Term quotient = apply(Primitive::shift_right, Type::u32, high, terms.constant(shift));
    return apply(Primitive::sub, Type::u32, x,
                 apply(Primitive::mul, Type::u32, quotient, terms.constant(divisor)));
  };
  EXPECT_EQ(modulus_of(remainder_by(5, 0xcccccccd, 2)), 5);
  EXPECT_EQ(modulus_of(remainder_by(5, 0xcccccccc, 2)), std::nullopt);
  EXPECT_EQ(modulus_of(remainder_by(7, 0x92492493, 2)), std::nullopt);  // wrong above 2^31
  EXPECT_EQ(modulus_of(remainder_by(6, 0xcccccccd, 2)), std::nullopt);
}

}  // namespace
}  // namespace atomcheck::symbolic
