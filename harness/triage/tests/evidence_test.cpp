#include "triage/evidence.h"

#include <gtest/gtest.h>

namespace atomcheck::triage {
namespace {

TEST(Judging, AZeroThatKnownFlushingExplainsIsNoNewCaveat) {
  const Case input{.initial = {0, 0, 0x80, 0},
                   .threads_per_block = 3,
                   .calls = {{.thread = 0, .operand = 2},
                             {.thread = 1, .operand = 0x80800001},
                             {.thread = 2, .operand = 0x80000001}}};
  const engine::Trial trial{{.records = std::vector<CallRecord>(3), .final = {0, 0, 0, 0x80}}};
  const auto kind_with = [&](KindSet learned) {
    return judge_trial({Format::f32, Op::add, Returns::none}, {learned}, input, trial)
        .violations.at(0)
        .kind;
  };
  EXPECT_EQ(kind_with({Kind::flushes_subnormals}), Kind::flushes_subnormals);
  EXPECT_EQ(kind_with({}), Kind::zero_sign);
}

}  // namespace
}  // namespace atomcheck::triage
