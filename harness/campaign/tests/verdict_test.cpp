#include "campaign/verdict.h"

#include <gtest/gtest.h>

#include "campaign/evidence.h"
#include "campaign/ledger.h"

namespace atomcheck::campaign {
namespace {

Verdict verdict_for(KindSet found, const Subject& subject = {}, const Options& options = {},
                    const std::string& reason = "") {
  Result result{.arch = {61}, .reason = reason};
  for (const Kind kind : {Kind::wrong_value, Kind::hang, Kind::needs_padding, Kind::zero_sign}) {
    if (found.contains(kind)) result.findings.push_back({.kind = kind});
  }
  conclude(result, subject, options);
  hold_to_expectation(result, subject);
  return result.verdict;
}

TEST(Verdicts, ACaveatPassesUnlessItIsDenied) {
  const KindSet padding{Kind::needs_padding};
  EXPECT_EQ(verdict_for(padding), Verdict::pass);
  EXPECT_EQ(verdict_for(padding, {}, {.strict = true}), Verdict::fail);
  EXPECT_EQ(verdict_for(padding, {}, {.deny = padding}), Verdict::fail);
  EXPECT_EQ(verdict_for(padding, {.allow = padding}, {.strict = true}), Verdict::pass);
  EXPECT_EQ(verdict_for(padding, {.allow = padding}, {.deny = padding}), Verdict::fail);
}

TEST(Verdicts, AFaultOutranksADoubtAndADoubtOutranksAPass) {
  EXPECT_EQ(verdict_for({Kind::hang}, {}, {}, "unknown instruction"), Verdict::fail);
  EXPECT_EQ(verdict_for({Kind::zero_sign}, {}, {}, "unknown instruction"), Verdict::inconclusive);
  EXPECT_EQ(verdict_for({Kind::hang}, {}, {.allow = {Kind::hang}}, "budget"),
            Verdict::inconclusive);
}

TEST(Verdicts, AnExpectedFaultMustBeFound) {
  const Subject hangs{.expect = Expectation{.kinds = {Kind::hang}}};
  EXPECT_EQ(verdict_for({Kind::hang}, hangs), Verdict::pass);
  EXPECT_EQ(verdict_for({}, hangs), Verdict::fail);
  EXPECT_EQ(verdict_for({Kind::wrong_value}, hangs), Verdict::fail);
  EXPECT_EQ(verdict_for({}, hangs, {}, "budget"), Verdict::inconclusive);
}

TEST(Verdicts, AFaultFoundElsewhereDoesNotSettleAnEngineThatGaveUp) {
  Result result{.engine = Engine::gpu, .reason = "the GPU worker died"};
  hold_to_expectation(result, {.expect = Expectation{.kinds = {Kind::hang}}}, {Kind::hang});
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
}

TEST(Verdicts, ExpectingACaveatExcusesNoFault) {
  const Subject padded{.expect = Expectation{.kinds = {Kind::needs_padding}}};
  EXPECT_EQ(verdict_for({Kind::needs_padding, Kind::hang}, padded), Verdict::fail);
  EXPECT_EQ(verdict_for({}, {.expect = Expectation{.compile_error = true}}), Verdict::fail);
}

TEST(Verdicts, AZeroThatKnownFlushingExplainsIsNoNewCaveat) {
  const Case input{.initial = {0, 0, 0x80, 0},
                   .threads_per_block = 3,
                   .calls = {{.thread = 0, .operand = 2},
                             {.thread = 1, .operand = 0x80800001},
                             {.thread = 2, .operand = 0x80000001}}};
  const Trial trial{{.records = std::vector<CallRecord>(3), .final = {0, 0, 0, 0x80}}};
  const auto kind_with = [&](KindSet learned) {
    return judge_trial({Format::f32, Op::add, Returns::none}, {learned}, input, trial)
        .violations.at(0)
        .kind;
  };
  EXPECT_EQ(kind_with({Kind::flushes_subnormals}), Kind::flushes_subnormals);
  EXPECT_EQ(kind_with({}), Kind::zero_sign);
}

TEST(Verdicts, HavingRunOrDecidedNothingIsNoPass) {
  EXPECT_EQ(Ledger({}).close().reason, "no case ran");

  Ledger ledger({});
  const Case race{.initial = {0, 0, 0, 0}, .blocks = 2, .calls = {{.thread = 0}, {.thread = 1}}};
  ledger.count_case({}, race, {.undecided = true});
  EXPECT_EQ(std::move(ledger).close().reason, "no history with contention could be decided");
}

}  // namespace
}  // namespace atomcheck::campaign
