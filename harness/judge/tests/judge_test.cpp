// Each fault and each caveat, where it must be found and where it must not.
#include "judge/judge.h"

#include <gmock/gmock.h>

#include "model/names.h"

namespace atomcheck::judge {
namespace {

using Words = std::vector<std::string_view>;

// In f16.
constexpr Bits minus_zero = 0x8000;
constexpr Bits subnormal = 0x0001;
constexpr Bits half = 0x3800;
constexpr Bits one = 0x3c00;
constexpr Bits two = 0x4000;
constexpr Bits three = 0x4200;
constexpr Bits four = 0x4400;
constexpr Bits big = 0x6800;  // 2048, which absorbs a 1
constexpr Bits largest = 0x7bff;
constexpr Bits inf = 0x7c00;
constexpr Bits some_nan = 0x7e01;
constexpr Bits other_nan = 0x7fff;

// A case and its history, written side by side. Calls are added in order of their threads.
struct TestHistory {
  TestHistory(Format format, Op op, const std::vector<Bits>& before, const std::vector<Bits>& after)
      : semantics{.format = format, .op = op} {
    input.count = static_cast<std::uint32_t>(before.size());
    input.threads_per_block = warp_size;
    input.initial.resize(before.size() * bytes_of(format));
    history.final = input.initial;
    for (std::uint32_t index = 0; index < input.count; ++index) {
      store(input.initial, offset_of(input, format, index), format, before[index]);
      store(history.final, offset_of(input, format, index), format, after[index]);
    }
  }

  TestHistory& call(std::uint32_t thread, Bits operand, Bits returned = 0,
                    std::uint32_t index = 0) {
    input.calls.push_back(
        {.thread = thread, .round = rounds_of(input), .index = index, .operand = operand});
    history.records.push_back({.returned = returned});
    return *this;
  }

  TestHistory& bystander(std::uint32_t thread, Bits operand, Bits returned, std::uint32_t index) {
    call(thread, operand, returned, index);
    input.calls.back().role = Role::bystander;
    return *this;
  }

  TestHistory& during(std::uint32_t start, std::uint32_t end) {
    input.timed = true;
    history.records.back().start = start;
    history.records.back().end = end;
    return *this;
  }

  TestHistory& returning(Returns returns) {
    semantics.returns = returns;
    return *this;
  }

  // One call from each of as many threads, returning nothing.
  TestHistory& reduce(const std::vector<Bits>& operands) {
    for (std::uint32_t thread = 0; thread < operands.size(); ++thread)
      call(thread, operands[thread]);
    return returning(Returns::none);
  }

  Judgement judged(KindSet caveats = all_caveats) const {
    return judge(semantics, {caveats}, input, history);
  }

  Words kinds(KindSet caveats = all_caveats) const {
    const Judgement judgement = judged(caveats);
    Words words;
    for (const Violation& violation : judgement.violations)
      words.push_back(name_of(violation.kind));
    if (judgement.undecided) words.emplace_back("undecided");
    return words;
  }

  Semantics semantics;
  Case input;
  History history;
};

TestHistory solo(Op op, Bits old, Bits operand, Bits stored) {
  return TestHistory(Format::f16, op, {old}, {stored}).call(0, operand, old);
}

TestHistory halves(Op op, Bits before, Bits after) {
  return {Format::f16, op, {before}, {after}};
}

TestHistory bytes(Op op, Bits before, Bits after) {
  return {Format::u8, op, {before}, {after}};
}

TEST(WrongValue, NamesTheValues) {
  const Violation expected{Kind::wrong_value,
                           "1 (0x3c00) add 0.5 (0x3800) stored 1 (0x3c00); expected 1.5 (0x3e00)",
                           2,
                           0x3e00,
                           one,
                           {0}};
  EXPECT_THAT(TestHistory(Format::f16, Op::add, {0, one}, {0, one})
                  .call(0, half, one, 1)
                  .judged()
                  .violations,
              testing::ElementsAre(expected));
  EXPECT_EQ(solo(Op::add, one, half, 0x3e00).kinds(), Words{});
}

TEST(WrongValue, SparesComputedNansButNotMovedOnes) {
  EXPECT_EQ(solo(Op::add, some_nan, one, other_nan).kinds(), Words{});
  EXPECT_EQ(solo(Op::exch, one, some_nan, other_nan).kinds(), Words{"wrong-value"});
  EXPECT_EQ(solo(Op::exch, one, minus_zero, 0).kinds(), Words{"wrong-value"});
}

TEST(WrongValue, HeedsTheUlp) {
  for (const unsigned ulp : {2, 1000}) {
    TestHistory near = solo(Op::div, four, two, two + ulp);
    TestHistory far = solo(Op::div, four, two, two + ulp + 1);
    near.semantics.ulp = far.semantics.ulp = ulp;
    EXPECT_EQ(near.kinds(), Words{});
    EXPECT_EQ(far.kinds(), Words{"wrong-value"});
  }
}

TEST(WrongValue, IsNotClaimedBeyondTheFiniteRangeOfAFiniteSubject) {
  TestHistory saturates = solo(Op::add, largest, largest, largest);
  TestHistory wrong = solo(Op::add, one, one, one);
  EXPECT_EQ(saturates.kinds(), Words{"wrong-value"});
  saturates.semantics.finite_values = wrong.semantics.finite_values = true;
  EXPECT_EQ(saturates.kinds(), Words{"undecided"});
  EXPECT_EQ(wrong.kinds(), Words{"wrong-value"});
}

TEST(WrongValue, IsFoundInACollective) {
  std::vector<Bits> operands(warp_size, minus_zero);
  operands[7] = one;
  const auto kinds = [&](Bits stored) {
    TestHistory built = halves(Op::add, big + 1, stored).reduce(operands);
    built.semantics.collective = Collective::warp;
    return built.kinds();
  };
  EXPECT_EQ(kinds(big + 2), Words{});
  EXPECT_EQ(kinds(big + 1), Words{"wrong-value"});
}

TEST(WrongReturn, IsToldFromAWrongValue) {
  TestHistory returns_new = halves(Op::min, two, one).call(0, one, one);
  EXPECT_EQ(returns_new.kinds(), Words{"wrong-return"});
  EXPECT_EQ(returns_new.returning(Returns::new_value).kinds(), Words{});
  EXPECT_EQ(halves(Op::add, one, four).call(0, one, four).kinds(),
            (Words{"wrong-value", "wrong-return"}));
  EXPECT_EQ(halves(Op::add, 0, 0).call(0, subnormal, one).kinds(),
            (Words{"wrong-return", "flushes-subnormals"}));
}

TEST(LostUpdate, NeedsAFinalValueThatNoOrderGives) {
  EXPECT_EQ(bytes(Op::add, 0, 1).call(0, 1, 0).call(1, 1, 0).kinds(), Words{"lost-update"});
  EXPECT_EQ(bytes(Op::add, 0, 2).call(0, 1, 1).call(1, 1, 0).kinds(), Words{});
  EXPECT_EQ(halves(Op::add, 0, one).call(0, one, 0).call(1, one, 0).kinds(), Words{"lost-update"});
  EXPECT_EQ(halves(Op::mul, one, two).reduce({two, two}).kinds(), Words{"lost-update"});
  EXPECT_EQ(bytes(Op::exch, 0, 1).call(0, 1).call(0, 2).returning(Returns::none).kinds(),
            Words{"lost-update"});
}

TEST(LostUpdate, IsShownByTheErrorBoundWhichClearsNothing) {
  std::vector<Bits> operands;
  for (Bits operand = one + 1; operand < one + 31; ++operand) operands.push_back(operand);
  EXPECT_EQ(halves(Op::add, 0, 0x4f00).reduce(operands).kinds(), Words{"lost-update"});  // 28
  EXPECT_EQ(halves(Op::add, 0, 0x4fb4).reduce(operands).kinds(), Words{"undecided"});    // 30.8
}

TEST(NotLinearizable, IsAllThatRoundedSumsCanShow) {
  EXPECT_EQ(halves(Op::add, 0, two).call(0, one, 0).call(1, one, 0).kinds(),
            Words{"not-linearizable"});
  EXPECT_EQ(halves(Op::add, big, big + 1).call(0, one, big).call(1, one, 0).kinds(),
            Words{"not-linearizable"});
}

TEST(NotLinearizable, HeedsTimesOnlyInATimedCase) {
  TestHistory built = bytes(Op::add, 0, 2).call(0, 1, 1).during(1, 2).call(1, 1, 0).during(3, 4);
  EXPECT_EQ(built.judged().violations.at(0).calls, (std::vector<std::uint32_t>{0, 1}));
  EXPECT_EQ(built.kinds(), Words{"not-linearizable"});
  built.input.timed = false;
  EXPECT_EQ(built.kinds(), Words{});
  EXPECT_EQ(bytes(Op::add, 0, 2).call(0, 1, 1).call(0, 1, 0).kinds(), Words{"not-linearizable"});
}

TEST(Packed, LanesAreOrderedApartExceptByCas) {
  const auto built = [](Op op, Bits final) { return TestHistory(Format::f16x2, op, {0}, {final}); };
  EXPECT_EQ(built(Op::add, two << 16 | two)
                .call(0, one << 16 | one, one)
                .call(1, one << 16 | one, one << 16)
                .kinds(),
            Words{});
  EXPECT_EQ(built(Op::add, one).call(0, one << 16 | one, 0).judged().violations.at(0).offset, 2);
  TestHistory missed = built(Op::cas, one).call(0, one, 0);
  EXPECT_EQ(missed.kinds(), Words{});
  missed.input.calls[0].expected = two << 16;
  EXPECT_EQ(missed.kinds(), Words{"wrong-value"});
}

TEST(Endings, AreFaultsOrUndecided) {
  const auto ended = [](Ending ending) {
    TestHistory built = solo(Op::add, 0, one, one);
    built.history = {.ending = ending, .detail = "why"};
    return built;
  };
  EXPECT_EQ(ended(Ending::out_of_bounds).kinds(), Words{"out-of-bounds"});
  EXPECT_EQ(ended(Ending::misaligned).kinds(), Words{"misaligned"});
  EXPECT_EQ(ended(Ending::trap).kinds(), Words{"trap"});
  EXPECT_EQ(ended(Ending::hang).kinds(), Words{"hang"});
  EXPECT_EQ(ended(Ending::hang).judged().violations.at(0).message, "why");
  EXPECT_EQ(ended(Ending::inconclusive).kinds(), Words{"undecided"});
}

TEST(Bounds, EndAtTheTargetsWord) {
  const auto kinds = [](std::vector<Overrun> overruns, std::vector<GuardChange> changes) {
    TestHistory built = solo(Op::add, 0, one, one);
    built.history.overruns = std::move(overruns);
    built.history.guard_changes = std::move(changes);
    return built.kinds();
  };
  EXPECT_EQ(kinds({{0, 0, 4}}, {}), Words{"needs-padding"});
  EXPECT_EQ(kinds({{0, 0, 8}}, {}), Words{"out-of-bounds"});
  EXPECT_EQ(kinds({{0, -2, 4}}, {}), Words{"out-of-bounds"});
  EXPECT_EQ(kinds({}, {{3, 1, 2}}), Words{"neighbour-changed"});
  EXPECT_EQ(kinds({}, {{4, 1, 2}}), Words{"out-of-bounds"});
  EXPECT_EQ(kinds({}, {{-1, 1, 2}}), Words{"out-of-bounds"});
}

TEST(Neighbours, MayOnlyBeCanonicalised) {
  const auto built = [](Bits before, Bits after) {
    return TestHistory(Format::f16, Op::add, {0, before}, {one, after}).call(0, one, 0);
  };
  EXPECT_EQ(built(two, two).kinds(), Words{});
  EXPECT_EQ(built(two, three).kinds(), Words{"neighbour-changed"});
  EXPECT_EQ(built(0, minus_zero).kinds(), Words{"neighbour-changed"});
  EXPECT_EQ(built(minus_zero, 0).kinds(), Words{"neighbour-canonicalised"});
  EXPECT_EQ(built(some_nan, other_nan).kinds(), Words{"neighbour-canonicalised"});
  EXPECT_EQ(built(minus_zero, 0).kinds({}), Words{"neighbour-changed"});
}

TEST(Neighbours, KeepWhatABystanderStored) {
  const auto kinds = [](Bits read_back, Bits left) {
    TestHistory built(Format::u8, Op::add, {0, 5}, {1, left});
    return built.call(0, 1, 0).bystander(1, 6, 5, 1).bystander(1, 7, read_back, 1).kinds();
  };
  EXPECT_EQ(kinds(6, 7), Words{});
  EXPECT_EQ(kinds(5, 7), Words{"neighbour-changed"});
  EXPECT_EQ(kinds(6, 6), Words{"neighbour-changed"});
}

TEST(Neighbours, ThatAreTargetsAreCanonicalisedOnlyWithinAWord) {
  const auto kinds = [](std::uint32_t other) {
    TestHistory built(Format::f16, Op::add, {0, minus_zero, 0}, {0, one, 0});
    return built.call(0, one, 0, 1).call(1, 0, 0, other).kinds({Kind::neighbour_canonicalised});
  };
  EXPECT_EQ(kinds(0), Words{"neighbour-canonicalised"});
  EXPECT_EQ(kinds(2), Words{"not-linearizable"});
}

TEST(FlushesSubnormals, CoversInputsAndTinyResults) {
  EXPECT_EQ(solo(Op::add, subnormal, subnormal, 0).kinds(), Words{"flushes-subnormals"});
  EXPECT_EQ(solo(Op::mul, subnormal, largest, 0).kinds(), Words{"flushes-subnormals"});
  EXPECT_EQ(solo(Op::mul, 0x0400, one - 1, 0).kinds(), Words{"flushes-subnormals"});
  EXPECT_EQ(solo(Op::mul, 0x0400, one, 0).kinds(), Words{"wrong-value"});
  EXPECT_EQ(solo(Op::add, subnormal, subnormal, 0).kinds({Kind::zero_sign}), Words{"wrong-value"});
}

TEST(ZeroSign, CoversNothingElse) {
  EXPECT_EQ(solo(Op::add, 0, minus_zero, minus_zero).kinds(), Words{"zero-sign"});
  EXPECT_EQ(solo(Op::add, 0, minus_zero, minus_zero).kinds({}), Words{"wrong-value"});
  EXPECT_EQ(solo(Op::div, one, minus_zero, inf).kinds(), Words{"wrong-value"});
}

TEST(NanOrder, AllowsOnlyTheOtherRuleAndOnlyIfNoneIsDemanded) {
  TestHistory built = solo(Op::max, some_nan, one, some_nan);
  EXPECT_EQ(built.kinds(), Words{"nan-order"});
  built.semantics.nan = NanRule::ignore;
  EXPECT_EQ(built.kinds(), Words{"wrong-value"});
  EXPECT_EQ(solo(Op::max, some_nan, one, two).kinds(), Words{"wrong-value"});
}

TEST(StaleRead, ExplainsOnlyTheOrderOfCallsThatChangedNothing) {
  const auto built = [](Bits late_operand, Bits late_returned) {
    return bytes(Op::max, 3, 9).call(0, 9, 3).call(0, late_operand, late_returned);
  };
  EXPECT_EQ(built(1, 3).kinds(), Words{"stale-read"});
  EXPECT_EQ(built(1, 3).kinds({}), Words{"not-linearizable"});
  EXPECT_EQ(built(1, 4).kinds(), Words{"not-linearizable"});
  EXPECT_EQ(bytes(Op::max, 3, 9).call(0, 9, 5).call(0, 5, 3).kinds(), Words{"not-linearizable"});
  EXPECT_EQ(bytes(Op::max, 3, 9).call(0, 9, 9).call(0, 1, 3).returning(Returns::new_value).kinds(),
            Words{"stale-read"});
}

TEST(Reassociates, ExplainsRoundingOverflowAndZerosButNoLoss) {
  const TestHistory regrouped = halves(Op::add, big, big + 1).reduce({one, one, one});
  EXPECT_EQ(regrouped.kinds(), Words{"reassociates"});
  EXPECT_EQ(regrouped.kinds({}), Words{"lost-update"});
  EXPECT_EQ(halves(Op::add, big, big + 8).reduce({one, one, one}).kinds(), Words{"lost-update"});
  EXPECT_EQ(halves(Op::add, 0, two).reduce({one, one, one}).kinds(), Words{"lost-update"});
  EXPECT_EQ(halves(Op::add, largest | minus_zero, inf).reduce({largest, largest, one}).kinds(),
            Words{"reassociates"});
  EXPECT_EQ(
      halves(Op::add, minus_zero, 0).reduce({minus_zero, minus_zero}).kinds({Kind::reassociates}),
      Words{"reassociates"});
}

TEST(Sensitive, MeansThatNoCallWasAbsorbed) {
  EXPECT_TRUE(halves(Op::add, 0, two).reduce({one, one}).judged().sensitive);
  EXPECT_TRUE(bytes(Op::bit_or, 0, 3).reduce({1, 2}).judged().sensitive);
  EXPECT_FALSE(bytes(Op::bit_or, 0, 3).reduce({1, 3}).judged().sensitive);
  EXPECT_FALSE(halves(Op::add, big, big).call(0, one, big).call(1, one, big).judged().sensitive);
}

Policy learnt_from(const std::vector<TestHistory>& scenes) {
  std::vector<Observation> solos;
  solos.reserve(scenes.size());
  for (const TestHistory& built : scenes) solos.push_back({&built.input, &built.history});
  return learn(scenes.front().semantics, solos);
}

TEST(Learn, TakesTheNanRuleFollowedMostAndTheCaveatsNeeded) {
  const TestHistory keeps_nan = solo(Op::max, some_nan, one, some_nan);
  const TestHistory drops_nan = solo(Op::max, one, some_nan, one);
  const TestHistory keeps_zero = solo(Op::max, minus_zero, 0, minus_zero);
  EXPECT_EQ(learnt_from({drops_nan}), Policy{});
  EXPECT_EQ(learnt_from({keeps_nan, keeps_zero}), (Policy{{Kind::zero_sign}, NanRule::propagate}));
  EXPECT_EQ(learnt_from({keeps_nan, drops_nan, keeps_nan}),
            (Policy{{Kind::nan_order}, NanRule::propagate}));
}

}  // namespace
}  // namespace atomcheck::judge
