#include <gmock/gmock.h>

#include "sim/tests/test_kernel.h"

namespace atomcheck::sim::testing {
namespace {

TEST(Schedules, TheProbesOwnWorkIsNoChoice) {
  for (const Space space : {Space::global, Space::shared}) {
    TestKernel kernel(volta, "st.local.u32 [stack], 1; atom.add.u32 %old, [%cell], 1;",
                      {.threads = 3}, space);
    EXPECT_EQ(kernel.explore().size(), 6);
    EXPECT_EQ(returns_of(kernel.explore()).size(), 6);
  }
}

TEST(Schedules, OfAFewCasLoopsAreFewAndCoverEveryOrder) {
  const std::vector<Observed> all = TestKernel(volta, cas_loop, {.threads = 3}).explore();
  EXPECT_EQ(cells_of(all), Cells{3});
  EXPECT_EQ(returns_of(all).size(), 6);
  EXPECT_LT(all.size(), 1000);
}

// What each call returned, what was left, and which calls ended before which began.
std::set<std::vector<Bits>> behaviours_of(const std::vector<Observed>& all) {
  return collect<Returns>(all, [](const Observed& observed) {
    std::vector<Bits> behaviour = observed.returned();
    behaviour.push_back(observed.ending() == Ending::completed ? observed.cell() : ~Bits{0});
    for (const CallRecord& first : observed.history.records) {
      for (const CallRecord& second : observed.history.records) {
        behaviour.push_back(first.end < second.start ? 1 : 0);
      }
    }
    return behaviour;
  });
}

TEST(Schedules, ReductionKeepsEveryBehaviour) {
  const std::string scoped = "atom.cta.add.u32 %old, [%cell], 1;";
  const std::string votes = "ld.u32 %r0, [%cell]; activemask.b32 %old; st.u32 [%cell], %old;";
  for (const std::string_view call : {cas_loop, plain_add, {scoped}, {votes}}) {
    for (const Shape& shape : {Shape{.threads = 3}, Shape{.blocks = 2, .rounds = 2}}) {
      for (const unsigned target : {pascal, volta}) {
        TestKernel kernel(target, call, shape);
        EXPECT_EQ(behaviours_of(kernel.explore<ReducingScheduler>()),
                  behaviours_of(kernel.explore()))
            << call;
      }
    }
  }
  TestKernel locked(volta, spin_lock(), {.threads = 2});
  EXPECT_EQ(behaviours_of(locked.explore<ReducingScheduler>()), behaviours_of(locked.explore()));
}

TEST(Schedules, ReductionSkipsReorderedReads) {
  const std::string reads = "ld.u32 %r0, [%cell]; ld.u32 %r0, [%cell]; ld.u32 %r0, [%cell];";
  TestKernel kernel(volta, reads + "atom.add.u32 %old, [%cell], 1;", {.threads = 3}, Space::shared);
  kernel.options.stale_loads = false;
  const std::vector<Observed> reduced = kernel.explore<ReducingScheduler>();
  EXPECT_EQ(returns_of(reduced).size(), 6);
  EXPECT_LT(reduced.size(), 34'650 / 20);  // the interleavings of three times four steps
}

TEST(Schedules, EverySchedulerFindsALostUpdate) {
  TestKernel kernel(volta, plain_add, {.threads = 2}, Space::shared);
  kernel.options.stale_loads = false;
  EXPECT_EQ(cells_of(kernel.explore()), (Cells{1, 2}));
  Cells random;
  Cells shallow;
  Cells deep;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    random.insert(kernel.run(*random_scheduler(seed)).cell());
    shallow.insert(kernel.run(*pct_scheduler(seed, 1, 4)).cell());
    deep.insert(kernel.run(*pct_scheduler(seed, 2, 4)).cell());
  }
  EXPECT_EQ(random, (Cells{1, 2}));
  EXPECT_EQ(shallow, Cells{2});
  EXPECT_EQ(deep, (Cells{1, 2}));
  EXPECT_EQ(kernel.run(*starving_scheduler(0)).cell(), 1);
}

TEST(Schedules, AStarvedThreadLosesUntilTheOthersAreDone) {
  TestKernel kernel(volta, cas_loop, {.threads = 60});
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Observed observed = kernel.run(*starving_scheduler(seed));
    EXPECT_EQ(observed.returned().front(), 59);
    EXPECT_GE(observed.run.retries, 15);
  }
}

TEST(Schedules, ReplayReproducesARunWithOrWithoutATrace) {
  const std::string call = fmt::format("activemask.b32 %r3; {} {}", cas_loop, spin_lock(""));
  for (const unsigned target : {pascal, volta}) {
    TestKernel kernel(target, call, {.threads = 40, .blocks = 2, .rounds = 2, .stride = 8});
    const std::vector<Observed> originals = kernel.sample(5);
    kernel.options.trace = true;
    for (const Observed& original : originals) {
      const Observed again = kernel.run(*replay_scheduler(original.run.choices));
      EXPECT_EQ(again.history, original.history);
      EXPECT_EQ(again.run.choices, original.run.choices);
      EXPECT_EQ(again.run.instructions, original.run.instructions);
    }
  }
}

TEST(Schedules, AChoiceThatDoesNotFitIsAPlainOne) {
  TestKernel kernel(volta, cas_loop, {.threads = 3});
  EXPECT_EQ(kernel.run(*replay_scheduler({99, 99})).history, kernel.run().history);
}

TEST(Spans, AgreeWithTheOrderInWhichCallsTookEffect) {
  for (const unsigned target : {pascal, volta}) {
    for (const Observed& observed :
         TestKernel(target, cas_loop, {.threads = 40, .rounds = 2}).sample(3)) {
      EXPECT_TRUE(std::ranges::is_sorted(observed.run.outcome.spans, {}, &launch::CallSpan::start));
      std::vector<CallRecord> records = observed.history.records;
      std::ranges::sort(records, {}, &CallRecord::commit);
      for (std::size_t index = 0; index < records.size(); ++index) {
        ASSERT_EQ(records[index].returned, index);
        ASSERT_LE(records[index].start, records[index].commit);
        ASSERT_LE(records[index].commit, records[index].end);
      }
    }
  }
}

TEST(Spans, OverlapOnlyWhereTheActionsInterleave) {
  TestKernel kernel(volta, plain_add, {.threads = 2}, Space::shared);
  kernel.options.stale_loads = false;
  for (const Observed& observed : kernel.explore()) {
    const std::vector<launch::CallSpan>& spans = observed.run.outcome.spans;
    EXPECT_EQ(spans[0].end < spans[1].start, observed.cell() == 2);
  }
}

TEST(Trace, ShowsWhatEachAccessReadAndWrote) {
  TestKernel kernel(volta,
                    "atom.cas.b32 %old, [%cell+4], 5, 6; atom.global.add.u32 %old, [seven], 1;",
                    {.bytes = 8});
  EXPECT_TRUE(kernel.run().run.trace.empty());
  kernel.options.trace = true;
  const sim::Run run = kernel.run().run;
  ASSERT_EQ(run.trace.size(), 3);
  const auto at = [&](std::size_t index) { return run.trace[index].instruction; };
  EXPECT_EQ(run.trace[0], (Event{EventKind::atomic, 0, at(0), "", 4, 4, 0, std::nullopt, 5}));
  EXPECT_EQ(run.trace[1], (Event{EventKind::atomic, 0, at(1), "seven", 0, 4, 7, 8}));
  EXPECT_EQ(run.trace[2].kind, EventKind::returns);
  EXPECT_EQ(kernel.opcode_at(at(0)), "atom.cas.b32");
  EXPECT_EQ(run.retries, 1);
}

TEST(Trace, IsBounded) {
  TestKernel kernel(volta, cas_loop, {.threads = 1024});
  kernel.options.trace = true;
  EXPECT_EQ(kernel.run(*random_scheduler(0)).run.trace.size(), max_trace_events);
}

TEST(Endings, NameWhatStoppedTheRun) {
  EXPECT_EQ(TestKernel(volta, "trap;").run().ending(), Ending::trap);
  const std::string_view lacking = "setp.eq.u32 %p0, %thread, 1; @%p0 pmevent 1;";
  EXPECT_EQ(TestKernel(volta, lacking).run().ending(), Ending::completed);
  TestKernel kernel(volta, lacking, {.threads = 2});
  const Observed observed = kernel.run();
  EXPECT_EQ(observed.ending(), Ending::inconclusive);
  EXPECT_THAT(observed.history.detail, ::testing::HasSubstr("pmevent"));
  EXPECT_EQ(kernel.opcode_at(*observed.run.stopped_at), "pmevent");
}

TEST(Endings, ALaunchTooLargeToHoldIsInconclusive) {
  const auto program =
      std::make_shared<ir::Program>(ir::Program{.code = {{ir::Exit{}}}, .local_bytes = 1U << 23});
  const sim::Run run =
      Simulator(program).run({.blocks = 1, .threads_per_block = 1024}, *random_scheduler(0), {});
  EXPECT_EQ(run.outcome.ending, Ending::inconclusive);
  EXPECT_THAT(run.outcome.detail, ::testing::HasSubstr("MiB"));
}

TEST(Endings, SayWhetherAResultWasApproximate) {
  const auto approximated = [](std::string_view call) {
    return TestKernel(volta, call).run().run.approximated;
  };
  EXPECT_TRUE(approximated("div.approx.f32 %f0, %f1, %f2;"));
  EXPECT_FALSE(approximated("div.rn.f32 %f0, %f1, %f2;"));
  EXPECT_TRUE(approximated("mul.f32 %f0, %f1, %f2; mov.f32 %f3, %f0; add.f32 %f1, %f3, %f2;"));
  EXPECT_FALSE(approximated("mul.f32 %f0, %f1, %f2; add.f32 %f3, %f1, %f2;"));
}

}  // namespace
}  // namespace atomcheck::sim::testing
