// What the prover knows of a few lanes without the solver.
#include <gmock/gmock.h>

#include "symbolic/lane_numbers.h"
#include "symbolic/spread.h"

namespace atomcheck::symbolic {
namespace {

class FourLanes : public testing::Test {
 protected:
  Term bit(unsigned index) {
    return apply(Primitive::shift_left, Type::u32, terms.constant(1), lanes[index]);
  }
  Term mask() { return bit(0) | bit(1) | bit(2) | bit(3); }

  Terms terms;
  std::array<Term, 4> lanes{terms.variable(5), terms.variable(5), terms.variable(5),
                            terms.variable(5)};
  LaneNumbers numbers{lanes};
};

TEST_F(FourLanes, ARankIsAConstant) {
  const Term below = mask() & (bit(2) - terms.constant(1));
  EXPECT_EQ(numbers.simplest(apply(Primitive::count_ones, Type::u32, below, below)),
            terms.constant(2));
}

TEST_F(FourLanes, TheHighestOfAMaskIsTheLastLane) {
  const Term zeros = apply(Primitive::count_leading_zeros, Type::u32, mask(), mask());
  EXPECT_EQ(numbers.simplest(terms.constant(31) - zeros), lanes[3]);
}

TEST_F(FourLanes, WhatHoldsForOneSetOfLanesIsNoConstant) {
  for (const Bits set : {0xfU, 0xf000'0000U, 0x8001'0201U})
    EXPECT_FALSE(numbers.simplest(equal(mask(), set))->is_constant()) << set;
}

std::vector<std::vector<unsigned>> cells_in(const std::vector<Spread>& spreads) {
  std::vector<std::vector<unsigned>> cells;
  cells.reserve(spreads.size());
  for (const Spread& spread : spreads) cells.push_back(spread.cells);
  return cells;
}

// With the target as one more lane, they are the partitions in which it is not alone.
TEST(Spreads, AreEveryPartitionWithALaneOnTheTarget) {
  using Cells = std::vector<unsigned>;
  EXPECT_THAT(cells_in(spreads_of(2)), testing::ElementsAre(Cells{0, 0}, Cells{0, 1}, Cells{1, 0}));
  EXPECT_EQ(spreads_of(3).size(), 15U - 5);
  EXPECT_EQ(spreads_of(4).size(), 52U - 15);
}

TEST(Spreads, OverAWordHaveLanesOnBothHalves) {
  const std::vector<Spread> spreads = spreads_over_halves(2);
  ASSERT_EQ(spreads.size(), 2U);
  EXPECT_THAT((std::array{spreads[0].high, spreads[1].high}), testing::UnorderedElementsAre(1, 2));
  EXPECT_EQ(spreads_over_halves(4).size(), 14U + 4 * 6 + 6 * 2 * 2);
}

}  // namespace
}  // namespace atomcheck::symbolic
