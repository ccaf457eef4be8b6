// The classic two-thread shapes, each with and without what PTX needs to forbid its weak outcome.

#include <gmock/gmock.h>

#include "sim/tests/test_kernel.h"

namespace atomcheck::sim::testing {
namespace {

// The two threads are in different blocks. `x` is [%cell], `y` is [lock], and each returns %old.
Returns outcomes_of(const std::string& first, const std::string& second) {
  const std::string call = fmt::format(
      "mov.u32 %old, 0; setp.ne.u32 %p0, %block, 0; @%p0 bra second; {} bra both; second: {} both:",
      first, second);
  return returns_of(TestKernel(volta, call, {.blocks = 2}).explore());
}

// Whether the reader can see the flag and miss the data.
bool message_is_lost(const std::string& publish, const std::string& receive,
                     const std::string& load = "ld") {
  return outcomes_of("st.u32 [%cell], 1;" + publish + ".u32 [lock], 1;",
                     receive + load + ".u32 %r1, [%cell]; mad.lo.u32 %old, %r0, 2, %r1;")
      .contains({0, 2});
}

const std::string acquire = "ld.acquire.gpu.u32 %r0, [lock];";
const std::string relaxed = "ld.relaxed.gpu.u32 %r0, [lock];";

TEST(Litmus, MessagePassingNeedsAReleaseAndAnAcquire) {
  EXPECT_FALSE(message_is_lost("st.release.gpu", acquire));
  EXPECT_FALSE(
      message_is_lost("fence.acq_rel.gpu; st.relaxed.gpu", relaxed + "fence.acq_rel.gpu;"));
  EXPECT_FALSE(message_is_lost("membar.gl; st.volatile", acquire));
  EXPECT_TRUE(message_is_lost("st.relaxed.gpu", acquire));
  EXPECT_TRUE(message_is_lost("st.release.gpu", relaxed));
  EXPECT_TRUE(message_is_lost("membar.gl; st", acquire));
}

// Whether each thread can read the store that the other makes after its own load.
bool loads_are_buffered(const std::string& between, const std::string& store = "st.relaxed.gpu") {
  const auto thread = [&](const char* from, const char* to) {
    return fmt::format(
        "mov.u32 %r1, 1; ld.relaxed.gpu.u32 %r0, [{}]; mul.lo.u32 %old, %r0, 3; {} {}.u32 [{}], "
        "%r1;",
        from, between, store, to);
  };
  return outcomes_of(thread("%cell", "lock"), thread("lock", "%cell")).contains({3, 3});
}

TEST(Litmus, AWriteOvertakesALoadUnlessItReleasesOrDependsOnIt) {
  EXPECT_TRUE(loads_are_buffered(""));
  EXPECT_FALSE(loads_are_buffered("", "st.release.gpu"));
  EXPECT_FALSE(loads_are_buffered("fence.acq_rel.gpu;"));
  EXPECT_FALSE(loads_are_buffered("max.u32 %r1, %r0, 1;"));
}

TEST(Litmus, ALoadNeverSeesItsOwnThreadsLaterWrite) {
  EXPECT_EQ(outcomes_of("ld.u32 %old, [%cell]; st.relaxed.gpu.u32 [%cell], 1;", ""),
            Returns({{0, 0}}));
}

TEST(Litmus, BothSidesNeedTheOtherInTheirScope) {
  EXPECT_TRUE(message_is_lost("st.release.cta", acquire));
  EXPECT_TRUE(message_is_lost("st.release.gpu", "ld.acquire.cta.u32 %r0, [lock];"));
}

TEST(Litmus, ANonCoherentLoadIsNeverMadeFresh) {
  EXPECT_TRUE(message_is_lost("st.release.gpu", acquire, "ld.global.nc"));
}

TEST(Litmus, AnAtomicContinuesAReleaseSequence) {
  EXPECT_FALSE(message_is_lost("red.release.gpu.add.u32 [lock], 0; red.relaxed.gpu.add", acquire));
}

TEST(Litmus, StoreBufferingNeedsSequentiallyConsistentFences) {
  const auto both_miss = [](const std::string& fence) {
    return outcomes_of(
               "st.relaxed.gpu.u32 [%cell], 1;" + fence + "ld.relaxed.gpu.u32 %old, [lock];",
               "st.relaxed.gpu.u32 [lock], 1;" + fence + "ld.relaxed.gpu.u32 %old, [%cell];")
        .contains({0, 0});
  };
  EXPECT_TRUE(both_miss("fence.acq_rel.gpu;"));
  EXPECT_TRUE(both_miss("fence.sc.cta;"));
  EXPECT_FALSE(both_miss("fence.sc.gpu;"));
}

TEST(Litmus, TwoLoadsOfOneLocationNeverGoBack) {
  const Returns seen = outcomes_of("st.relaxed.gpu.u32 [%cell], 1; st.relaxed.gpu.u32 [%cell], 2;",
                                   "ld.relaxed.gpu.u32 %r0, [%cell]; ld.relaxed.gpu.u32 %r1, "
                                   "[%cell]; mad.lo.u32 %old, %r0, 10, %r1;");
  EXPECT_EQ(seen, (Returns{{0, 0}, {0, 1}, {0, 2}, {0, 11}, {0, 12}, {0, 22}}));
}

}  // namespace
}  // namespace atomcheck::sim::testing
