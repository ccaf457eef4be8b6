#include "results/verdict.h"

#include <gtest/gtest.h>

#include "results/result_builder.h"

namespace atomcheck::results {
namespace {

Verdict verdict_for(KindSet found, const Subject& subject = {}, const Strictness& strictness = {},
                    const std::string& reason = "") {
  Result result{.arch = {61}, .reason = reason};
  for (const Kind kind : {Kind::wrong_value, Kind::hang, Kind::needs_padding, Kind::zero_sign}) {
    if (found.contains(kind)) result.findings.push_back({.kind = kind});
  }
  conclude(result, subject, strictness);
  hold_to_expectation(result, {subject});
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
  hold_to_expectation(result, {{.expect = Expectation{.kinds = {Kind::hang}}}}, {Kind::hang});
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
}

TEST(Verdicts, ExpectingACaveatExcusesNoFault) {
  const Subject padded{.expect = Expectation{.kinds = {Kind::needs_padding}}};
  EXPECT_EQ(verdict_for({Kind::needs_padding, Kind::hang}, padded), Verdict::fail);
  EXPECT_EQ(verdict_for({}, {.expect = Expectation{.compile_error = true}}), Verdict::fail);
}

TEST(Verdicts, OnlyRejectedCodeMeetsAnExpectedCompileError) {
  for (const bool is_rejected : {false, true}) {
    const engine::Target target{{.expect = Expectation{.compile_error = true}},
                                {61},
                                {.error = "does not compile", .code_is_rejected = is_rejected}};
    Result result = engine::blank_result(target, Engine::sim, "");
    hold_to_expectation(result, target);
    EXPECT_EQ(result.verdict, is_rejected ? Verdict::pass : Verdict::error);
  }
}

TEST(Verdicts, HavingRunOrDecidedNothingIsNoPass) {
  EXPECT_EQ(ResultBuilder({}).close().reason, "no case ran");

  ResultBuilder builder({});
  const Case race{.initial = {0, 0, 0, 0}, .blocks = 2, .calls = {{.thread = 0}, {.thread = 1}}};
  builder.count_case({}, race, {.undecided = true});
  EXPECT_EQ(std::move(builder).close().reason, "no history with contention could be decided");
}

}  // namespace
}  // namespace atomcheck::results
