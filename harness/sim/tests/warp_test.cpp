#include <gmock/gmock.h>

#include "sim/tests/test_kernel.h"

namespace atomcheck::sim::testing {
namespace {

TEST(LockStep, LanesLoadBeforeAnyOfThemStores) {
  EXPECT_EQ(cells_of(TestKernel(pascal, plain_add, {.threads = 32}).sample(3)), Cells{1});
  EXPECT_GT(cells_of(TestKernel(volta, plain_add, {.threads = 32}).sample(3)).size(), 1);
}

TEST(LockStep, AtomicsAndStoresLandInAnyOrder) {
  TestKernel add(pascal, "atom.add.u32 %old, [%cell], 1;", {.threads = 3});
  EXPECT_EQ(add.explore().size(), 6);
  EXPECT_EQ(returns_of(add.explore()).size(), 6);
  EXPECT_EQ(cells_of(TestKernel(pascal, "st.u32 [%cell], %lane;", {.threads = 3}).explore()),
            (Cells{0, 1, 2}));
}

TEST(LockStep, EitherSideGoesFirstAndTheWarpRejoins) {
  TestKernel kernel(pascal, R"(
    setp.eq.u32 %p0, %lane, 0;
    @%p0 bra zero;
    st.u32 [%cell], 1;
    bra.uni join;
  zero:
    st.u32 [%cell], 2;
  join:
    activemask.b32 %old;)",
                    {.threads = 2});
  EXPECT_EQ(cells_of(kernel.explore()), (Cells{1, 2}));
  EXPECT_EQ(returns_of(kernel.explore()), (Returns{{3, 3}}));
}

TEST(Collectives, GiveEachLaneItsResult) {
  const auto results = [](unsigned target, std::string_view call) {
    return returns_of(TestKernel(target, call, {.threads = 4}).sample(3));
  };
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(results(target, "shfl.sync.bfly.b32 %old, %lane, 1, 31, -1;"),
              (Returns{{1, 0, 3, 2}}));
    EXPECT_EQ(results(target, "shfl.sync.down.b32 %old, %lane, 2, 31, -1;"),
              (Returns{{2, 3, 0xcdcdcdcd, 0xcdcdcdcd}}));
    EXPECT_EQ(results(target, "setp.ne.u32 %p0, %lane, 1; vote.sync.ballot.b32 %old, %p0, -1;"),
              (Returns{{13, 13, 13, 13}}));
  }
  EXPECT_EQ(results(volta, "and.b32 %r0, %lane, 1; match.any.sync.b32 %old, %r0, 15;"),
            (Returns{{5, 10, 5, 10}}));
  EXPECT_EQ(results(80, "redux.sync.add.u32 %old, %lane, 15;"), (Returns{{6, 6, 6, 6}}));
}

// Lane 0 does `first`, and the other threads do `rest`.
std::string parted(std::string_view first, std::string_view rest) {
  return fmt::format(
      "setp.eq.u32 %p0, %thread, 0; @%p0 bra first; {} bra.uni join; first: {} join:", rest, first);
}

TEST(Collectives, MeetAcrossInstructionsOfOneKind) {
  const std::string call = parted("mov.u32 %r0, 10; shfl.sync.idx.b32 %old, %r0, 1, 31, 3;",
                                  "mov.u32 %r1, 11; shfl.sync.idx.b32 %old, %r1, 0, 31, 3;");
  EXPECT_EQ(returns_of(TestKernel(volta, call, {.threads = 2}).explore()), (Returns{{11, 10}}));
}

TEST(Collectives, DoNotWaitForLanesThatExit) {
  const std::string call = parted("setp.eq.u32 %p1, 0, 0; vote.sync.ballot.b32 %old, %p1, -1;",
                                  "atom.and.b32 %old, [%cell], 0;");
  EXPECT_EQ(returns_of(TestKernel(volta, call, {.threads = 3}).explore()), (Returns{{1, 0, 0}}));
}

TEST(Collectives, ThatNeverMeetAreADeadlock) {
  TestKernel kernel(volta, parted("bar.warp.sync 3;", "bar.sync 0;"), {.threads = 2});
  const Observed observed = kernel.run();
  EXPECT_EQ(observed.ending(), Ending::hang);
  EXPECT_TRUE(observed.run.deadlocked);
  EXPECT_EQ(kernel.opcode_at(*observed.run.stopped_at), "bar.warp.sync");
  EXPECT_EQ(observed.run.outcome.spans.size(), 2);
}

TEST(ActiveMask, IsAnyPartitionOfTheLanes) {
  EXPECT_EQ(returns_of(TestKernel(volta, "activemask.b32 %old;", {.threads = 3}).explore()),
            (Returns{{7, 7, 7}, {3, 3, 4}, {5, 2, 5}, {1, 6, 6}, {1, 2, 4}}));
}

TEST(ActiveMask, OftenGathersLanesThatArriveApart) {
  TestKernel kernel(volta, fmt::format("{} activemask.b32 %old;", cas_loop), {.threads = 32});
  int whole_warps = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const std::vector<Bits> masks = kernel.run(*random_scheduler(seed)).returned();
    for (unsigned lane = 0; lane < 32; ++lane) {
      for (unsigned other = 0; other < 32; ++other) {
        ASSERT_EQ((masks[lane] >> other & 1) != 0, masks[lane] == masks[other]);
      }
    }
    whole_warps += masks.front() == 0xffffffff ? 1 : 0;
  }
  EXPECT_GT(whole_warps, 25);
  EXPECT_LT(whole_warps, 90);
}

TEST(ActiveMask, DoesNotWaitForLanesThatWaitForIt) {
  const std::string call = spin_lock("membar.gl; activemask.b32 %r3;");
  EXPECT_EQ(cells_of(TestKernel(volta, call, {.threads = 8}).sample(5)), Cells{8});
}

TEST(Barriers, OrderABlockAndCountExitedThreadsAsArrived) {
  const std::string_view call = R"(
    atom.add.u32 %old, [%cell], 1;
    setp.lt.u32 %p0, %thread, 9;
    bar.red.popc.u32 %r0, 0, %p0;
    ld.u32 %old, [%cell];
    mad.lo.u32 %old, %r0, 100, %old;)";
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(returns_of(TestKernel(target, call, {.threads = 70, .stride = 3}).sample(3)),
              Returns{std::vector<Bits>(24, 324)});
    EXPECT_EQ(returns_of(TestKernel(target, call, {.threads = 96, .stride = 64}).explore()),
              (Returns{{102, 102}}));
  }
}

TEST(Barriers, ANamedOneWaitsOnlyForItsCount) {
  const std::string_view call = R"(
    setp.ge.u32 %p0, %thread, 64;
    setp.lt.u32 %p1, %thread, 32;
    @%p0 bra third;
    @%p1 bra first;
    st.u32 [%cell], 5;
    bar.arrive 1, 64;
    bra.uni third;
  first:
    bar.sync 1, 64;
    ld.u32 %old, [%cell];
    atom.global.exch.b32 %r0, [lock], %old;
  third:
    ld.volatile.global.u32 %old, [lock];
    setp.eq.u32 %p2, %old, 0;
    @%p2 bra third;)";
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(returns_of(TestKernel(target, call, {.threads = 96}).sample(3)),
              Returns{std::vector<Bits>(96, 5)});
  }
}

TEST(Barriers, CountWholeWarpsOnlyInLockStep) {
  const std::string call = parted("st.u32 [%cell], 1; bar.sync 0; mov.u32 %old, 1;",
                                  "bar.sync 0; ld.u32 %old, [%cell];");
  EXPECT_EQ(returns_of(TestKernel(volta, call, {.threads = 2}).explore()), (Returns{{1, 1}}));
  EXPECT_EQ(returns_of(TestKernel(pascal, call, {.threads = 2}).explore()),
            (Returns{{1, 0}, {1, 1}}));
}

}  // namespace
}  // namespace atomcheck::sim::testing
