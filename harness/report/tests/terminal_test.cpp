#include "report/terminal.h"

#include <gmock/gmock.h>

#include "report/text.h"

namespace atomcheck::report {
namespace {

using testing::HasSubstr;

Report lost_update() {
  const Counterexample example{
      .subject = {.semantics = {Format::f16, Op::add, Returns::none}},
      .input = {.initial = {0, 0},
                .threads_per_block = 2,
                .calls = {{.thread = 0, .operand = 0x3c00}, {.thread = 1, .operand = 0x3c00}}},
      .violation = {.kind = Kind::lost_update, .expected = 0x4000, .observed = 0x3c00},
      .observed = {.final = {0x00, 0x3c}},
      .trace = {{0, "load @0", "/a/add.cuh:3"}, {1, "load @0", "/a/add.cuh:3"}}};
  const Finding finding{.kind = Kind::lost_update,
                        .message = "a call is lost",
                        .likely_cause = "No atomic.",
                        .case_file = "my cases/it's.json",
                        .example = example};
  return {.seed = 7,
          .results = {{.subject = "add",
                       .arch = {61},
                       .device = "simulator",
                       .verdict = Verdict::fail,
                       .cases = 1234,
                       .operations = 1,
                       .findings = {finding}}}};
}

TEST(Terminal, AFailureGivesKindInputResultStepsCauseAndReplayInThatOrder) {
  EXPECT_EQ(terminal_text(lost_update(), {}), R"(FAIL  add  sm_61 on simulator: 1,234 cases, 1 call

  lost-update: a call is lost
    input     f16[1] in 2 bytes of global memory; 1 block of 2 threads
              @0 holds 0 (0x0000), and ends as 1 (0x3c00)
              thread 0: add @0, 1 (0x3c00)
              thread 1: add @0, 1 (0x3c00)
    expected  2 (0x4000)
    observed  1 (0x3c00)
    steps                thread 0    thread 1
              add.cuh:3  load @0
              add.cuh:3              load @0
    cause     No atomic.
    replay    atomcheck replay 'my cases/it'\''s.json'

FAIL: 1 fail (--seed 7)
)");
}

TEST(Terminal, HavingRunNothingIsNotShownAsAPass) {
  EXPECT_THAT(terminal_text({}, {}), HasSubstr("INCONCLUSIVE: nothing was run"));
}

TEST(Terminal, ClassesThatWereNeverReachedAreShownToo) {
  const Result result{.coverage = {.classes = {{"value/tie", 0}, {"value/zero", 3}}}};
  EXPECT_THAT(terminal_text({.results = {result, result}}, {}),
              HasSubstr("cases by value: tie=0 zero=6"));
}

TEST(Terminal, WrappingBreaksAtSpacesOnly) {
  EXPECT_THAT(wrapped("one two three\nlongerthanaline end", 8),
              testing::ElementsAre("one two", "three", "longerthanaline", "end"));
}

}  // namespace
}  // namespace atomcheck::report
