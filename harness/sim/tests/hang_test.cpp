#include <gmock/gmock.h>

#include "sim/tests/test_kernel.h"

namespace atomcheck::sim::testing {
namespace {

constexpr std::string_view float_compare_loop = R"(
  ld.f32 %f0, [%cell];
retry:
  mov.f32 %f1, %f0;
  add.rn.f32 %f2, %f0, 0f3f800000;
  atom.cas.b32 %f0, [%cell], %f1, %f2;
  setp.neu.f32 %p0, %f0, %f1;
  @%p0 bra retry;)";

// Steers a branch, so no state of a loop with this in it recurs.
constexpr std::string_view give_up_after_a_billion =
    "add.u32 %r7, %r7, 1; setp.eq.u32 %p3, %r7, 1000000000; @%p3 trap;";

TEST(Hangs, ANanInAFloatComparisonIsFoundQuickly) {
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(TestKernel(target, float_compare_loop).run().ending(), Ending::completed);
    TestKernel kernel(target, float_compare_loop, {.initial = 0x7fc00000});
    kernel.options.trace = true;
    const sim::Run run = kernel.run().run;
    EXPECT_EQ(run.outcome.ending, Ending::hang);
    EXPECT_FALSE(run.deadlocked);
    EXPECT_LT(run.instructions, 200);
    EXPECT_EQ(kernel.opcode_at(*run.stopped_at), "atom.cas.b32");
    // The load, a swap that makes the NaN canonical, one that fails for that, and one turn.
    EXPECT_EQ(run.trace.size(), 4);
    EXPECT_EQ(run.cycle_start, 3);
  }
}

TEST(Hangs, ALockReleasedAfterItsLoopHangsOnlyInLockStep) {
  for (const std::uint32_t threads : {2, 64}) {
    EXPECT_EQ(endings_of(TestKernel(pascal, spin_lock(), {threads}).sample(3)),
              Endings{Ending::hang});
    EXPECT_EQ(cells_of(TestKernel(volta, spin_lock(), {threads}).sample(3)), Cells{threads});
  }
  EXPECT_EQ(cells_of(TestKernel(pascal, spin_lock(), {.threads = 128, .stride = 32}).sample(3)),
            Cells{4});
}

TEST(Hangs, ALockReleasedInsideItsLoopDoesNot) {
  const std::string call = fmt::format(R"(
  attempt:
    atom.global.cas.b32 %r0, [lock], 0, 1;
    setp.ne.u32 %p0, %r0, 0;
    @%p0 bra tried;
    membar.gl; {} membar.gl;
    atom.global.exch.b32 %r0, [lock], 0;
  tried:
    @%p0 bra attempt;)",
                                       plain_add);
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(cells_of(TestKernel(target, call, {.threads = 64, .blocks = 2}).sample(3)),
              Cells{128});
  }
}

TEST(Hangs, NoSchedulerTripsUpACorrectLock) {
  for (const std::string_view wait :
       std::array<std::string_view, 3>{"", "nanosleep.u32 10;", give_up_after_a_billion}) {
    const std::string call = spin_lock("membar.gl;", wait);
    EXPECT_EQ(cells_of(TestKernel(volta, call, {.threads = 256}).sample(4)), Cells{256}) << wait;
    const std::vector<Observed> all = TestKernel(volta, call, {.threads = 2}).explore();
    EXPECT_EQ(cells_of(all), Cells{2}) << wait;
    EXPECT_LT(all.size(), 2000) << wait;
  }
  EXPECT_EQ(returns_of(TestKernel(volta, spin_lock(), {.threads = 3}).sample(100)).size(), 6);
}

TEST(Hangs, ARetryThatNeverReloadsHangsOnlyWhenItLoses) {
  const std::string_view call = R"(
    ld.volatile.u32 %r0, [%cell];
    add.u32 %r1, %r0, 1;
  retry:
    atom.cas.b32 %old, [%cell], %r0, %r1;
    setp.ne.u32 %p0, %old, %r0;
    @%p0 bra retry;)";
  EXPECT_EQ(endings_of(TestKernel(volta, call, {.threads = 2}).explore()),
            (Endings{Ending::completed, Ending::hang}));
}

// The ending of a loop around `body` that waits for a cell which nobody sets.
Ending ending_of_wait(std::string_view body) {
  TestKernel kernel(volta, fmt::format(R"(
    mov.u32 %r7, 0;
  again:
    {}
    ld.volatile.u32 %old, [%cell];
    setp.eq.u32 %p0, %old, 0;
    @%p0 bra again;
  done:)",
                                       body));
  kernel.options.instruction_budget = 2'000'000;
  return kernel.run().ending();
}

TEST(Hangs, StateThatOnlyDecidesHowToSleepDoesNotHideOne) {
  EXPECT_EQ(ending_of_wait("add.u32 %r7, %r7, 1; nanosleep.u32 %r7;"), Ending::hang);
  EXPECT_EQ(ending_of_wait("mov.u32 %r7, %clock; nanosleep.u32 %r7;"), Ending::hang);
  EXPECT_EQ(ending_of_wait("add.u32 %r7, %r7, 1; setp.gt.u32 %p1, %r7, 9; @%p1 nanosleep.u32 9;"),
            Ending::hang);
}

constexpr std::string_view counted_delay = R"(
  mad.lo.u32 %r7, %r7, 1664525, 1013904223;
  shr.u32 %r6, %r7, 22;
delay:
  sub.u32 %r6, %r6, 1;
  setp.gt.s32 %p2, %r6, 0;
  @%p2 bra delay;)";

constexpr std::string_view clocked_delay = R"(
  mov.u32 %r5, %clock;
delay:
  mov.u32 %r6, %clock;
  sub.u32 %r6, %r6, %r5;
  setp.lt.u32 %p2, %r6, 20000;
  @%p2 bra delay;)";

TEST(Hangs, ADelayLoopNeitherHidesOneNorIsOne) {
  for (const std::string_view delay : {counted_delay, clocked_delay}) {
    EXPECT_EQ(ending_of_wait(delay), Ending::hang) << delay;
    const std::string call = spin_lock("membar.gl;", delay);
    EXPECT_EQ(endings_of(TestKernel(pascal, call, {.threads = 8}).sample(1)),
              Endings{Ending::hang});
    EXPECT_EQ(cells_of(TestKernel(volta, call, {.threads = 8}).sample(1)), Cells{8});
  }
  for (const auto* tick : {"add.u32 %r0, %r0, 1;", "mov.u32 %r0, %clock;"}) {
    const std::string call = fmt::format(
        "mov.u32 %r0, 0; delay: {} setp.lt.u32 %p0, %r0, 3000000; @%p0 bra delay;", tick);
    EXPECT_EQ(TestKernel(volta, call).run().ending(), Ending::completed) << tick;
  }
  EXPECT_EQ(
      TestKernel(volta, "stay: setp.eq.u32 %p0, %value, 1; @%p0 bra stay;", {256}).run().ending(),
      Ending::hang);
}

TEST(Hangs, AreFoundInLoopsThatWriteOrTouchNothing) {
  EXPECT_EQ(ending_of_wait("atom.global.xor.b32 %r0, [lock], 1;"), Ending::hang);
  EXPECT_EQ(ending_of_wait("bra.uni again;"), Ending::hang);
  EXPECT_EQ(endings_of(TestKernel(volta, "again: bar.sync 0; bra.uni again;", {40}).sample(1)),
            Endings{Ending::hang});
}

TEST(Hangs, ALongCountIsNoneWhereverItIsKept) {
  const std::string_view leave = "setp.ge.u32 %p1, %r0, 50000; mov.u32 %r0, 0; @%p1 bra done;";
  for (const auto* count :
       {"add.u32 %r7, %r7, 1; mov.u32 %r0, %r7;", "atom.global.add.u32 %r0, [lock], 1;",
        "mov.u32 %r0, %clock;",
        "ld.local.u32 %r0, [stack]; sub.u32 %r1, %r0, 1; st.local.u32 [stack], %r1;"
        "sub.u32 %r0, 0xcdcdcdcd, %r0;",
        "add.u32 %r7, %r7, 1; setp.lt.u32 %p2, %r7, 50000; mov.u32 %r0, 0; @%p2 bra few;"
        "mov.u32 %r0, 50000; few:"}) {
    EXPECT_EQ(ending_of_wait(fmt::format("{} {}", count, leave)), Ending::completed) << count;
  }
}

TEST(Hangs, ASpentBudgetIsInconclusive) {
  EXPECT_EQ(ending_of_wait(give_up_after_a_billion), Ending::inconclusive);
}

TEST(Hangs, ALivelockThatNeedsPerfectRegularityIsNone) {
  // Each announces itself, and backs off unless it is alone.
  const std::string call = fmt::format(R"(
  attempt:
    atom.global.add.u32 %r0, [lock], 1;
    ld.volatile.global.u32 %r0, [lock];
    setp.eq.u32 %p0, %r0, 1;
    @%p0 bra alone;
    atom.global.add.u32 %r0, [lock], -1;
    nanosleep.u32 100;
    bra.uni attempt;
  alone:
    membar.gl; {} membar.gl;
    atom.global.add.u32 %r0, [lock], -1;)",
                                       plain_add);
  for (const std::uint32_t threads : {2, 3, 24}) {
    EXPECT_EQ(cells_of(TestKernel(volta, call, {threads}).sample(4)), Cells{threads});
  }
  TestKernel pair(volta, call, {.threads = 2});
  std::vector<std::uint32_t> alternating(10'000);
  for (std::size_t step = 0; step < alternating.size(); ++step) alternating[step] = step % 2;
  EXPECT_EQ(pair.run(*replay_scheduler(alternating)).ending(), Ending::completed);
}

}  // namespace
}  // namespace atomcheck::sim::testing
