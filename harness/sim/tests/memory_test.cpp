#include <gmock/gmock.h>

#include "ir/evaluate.h"
#include "sim/interpreter.h"
#include "sim/random.h"
#include "sim/tests/test_kernel.h"

namespace atomcheck::sim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Interpreter, AgreesWithEvaluateOnEveryIntegerPrimitive) {
  ir::Program program{.registers = 4};
  for (int primitive = 0; primitive <= static_cast<int>(ir::Primitive::convert); ++primitive) {
    for (int type = 0; type <= static_cast<int>(ir::Type::f64); ++type) {
      for (const ir::Type result : {ir::Type::u8, ir::Type::s16, ir::Type::u32, ir::Type::s64}) {
        program.code.push_back({ir::Compute{.primitive = static_cast<ir::Primitive>(primitive),
                                            .type = static_cast<ir::Type>(type),
                                            .result_type = result,
                                            .result = 3,
                                            .a = {0},
                                            .b = {1},
                                            .c = {2}}});
      }
    }
  }
  program.code.push_back({ir::Exit{}});
  const Code code(program);
  std::vector<std::uint64_t> registers(code.slots);
  Random rng(1);
  const auto draw = [&] { return rng.below(2) == 0 ? rng.bits() : rng.below(140) - 70ULL; };

  for (ir::Label label = 0; label + 1 < program.code.size(); ++label) {
    const Op& op = code.ops[label];
    for (int trial = 0; trial < 100; ++trial) {
      const std::uint64_t a = registers[op.a] = draw();
      const std::uint64_t b = registers[op.b] = trial % 8 == 0 ? a ^ (1ULL << 40) : draw();
      const std::uint64_t c = registers[op.c] = draw();
      Path path{.pc = label, .lanes = 1, .rejoin = label + 1};
      interpret(code, path, registers.data(), 1, {});
      ASSERT_EQ(registers[op.result], ir::evaluate(code.action<ir::Compute>(label), a, b, c))
          << "instruction " << label << " on " << a << ", " << b;
    }
  }
}

class InEachSpace : public ::testing::TestWithParam<Space> {
 protected:
  static Observed run(std::string_view call, Shape shape = {}) {
    return TestKernel(volta, call, shape, GetParam()).run();
  }
};

INSTANTIATE_TEST_SUITE_P(Memory, InEachSpace, ::testing::Values(Space::global, Space::shared));

TEST_P(InEachSpace, AnAccessWithinTheAllocationIsNoOverrun) {
  const Observed observed =
      run("st.u8 [%cell+5], 9; atom.add.u32 %old, [%cell], 2;", {.bytes = 6, .initial = 40});
  EXPECT_THAT(observed.history.final, ElementsAre(42, 0, 0, 0, 0, 9));
  EXPECT_THAT(observed.returned(), ElementsAre(40));
  EXPECT_TRUE(observed.history.overruns.empty());
}

TEST_P(InEachSpace, GuardAccessesGoThroughAndAreListedOnceForEachCall) {
  const Observed observed =
      run("ld.u32 %old, [%cell+4]; st.u8 [%cell+-1], 0; ld.volatile.u32 %old, [%cell+4];",
          {.rounds = 2, .bytes = 7});
  EXPECT_THAT(observed.history.overruns, ElementsAre(Overrun{0, 4, 4}, Overrun{0, -1, 1},
                                                     Overrun{1, 4, 4}, Overrun{1, -1, 1}));
  EXPECT_THAT(observed.history.guard_changes, ElementsAre(GuardChange{-1, 0xa5, 0}));
}

TEST_P(InEachSpace, LeavingTheWindowIsOutOfBounds) {
  const Observed after = run("ld.u8 %old, [%cell+32];");
  EXPECT_EQ(after.ending(), Ending::out_of_bounds);
  EXPECT_THAT(after.history.detail, HasSubstr("1-byte load at offset 32 of the 4-byte allocation"));
  EXPECT_EQ(after.run.outcome.spans.size(), 1);
  EXPECT_EQ(run("st.u8 [%cell+-17], 0;").ending(), Ending::out_of_bounds);
  EXPECT_EQ(run("ld.u8 %old, [%cell+31];").ending(), Ending::completed);
}

TEST_P(InEachSpace, MisalignmentOutranksBounds) {
  const Observed observed = run("atom.add.u32 %old, [%cell+4098], 1;");
  EXPECT_EQ(observed.ending(), Ending::misaligned);
  EXPECT_THAT(observed.history.detail, HasSubstr("4-byte atomic at offset 4098"));
  EXPECT_EQ(run("ld.v2.u32 {%r0, %r1}, [%cell+4];", {.bytes = 16}).ending(), Ending::misaligned);
}

TEST(Memory, VariablesAndLocalMemoryAreBoundedToTheByte) {
  const auto ending = [](std::string_view call) { return TestKernel(volta, call).run().ending(); };
  for (const auto* last : {"global.u8 %old, [seven+3]", "shared.u8 %old, [scratch+3]",
                           "local.u8 %old, [stack+7]", "shared.u8 %old, [dynamic+1023]"}) {
    EXPECT_EQ(ending(fmt::format("ld.{};", last)), Ending::completed) << last;
  }
  for (const auto* past : {"global.u8 %old, [seven+4]", "shared.u8 %old, [scratch+4]",
                           "local.u8 %old, [stack+64]", "shared.u8 %old, [dynamic+1024]"}) {
    EXPECT_EQ(ending(fmt::format("ld.{};", past)), Ending::out_of_bounds) << past;
  }
}

TEST(Memory, AnAccessInTheWrongSpaceFaults) {
  const Observed global =
      TestKernel(volta, "ld.global.u32 %old, [%cell];", {}, Space::shared).run();
  EXPECT_EQ(global.ending(), Ending::out_of_bounds);
  EXPECT_THAT(global.history.detail, HasSubstr("a pointer to shared memory"));
  EXPECT_EQ(
      TestKernel(volta, "cvta.local.u64 %d0, stack; atom.add.u32 %old, [%d0], 1;").run().ending(),
      Ending::trap);
}

TEST(Memory, EveryRunStartsFromGarbageAndInitialValues) {
  for (const auto* read : {"atom.shared.exch.b32 %old, [scratch], 0;",
                           "ld.local.u32 %old, [stack]; st.local.u32 [stack], 0;",
                           "mov.u32 %old, %r5; mov.u32 %r5, 0;"}) {
    EXPECT_EQ(returns_of(TestKernel(volta, read).sample(1)), Returns{{0xcdcdcdcd}}) << read;
  }
  EXPECT_EQ(returns_of(TestKernel(volta, "atom.global.add.u32 %old, [seven], 1;").sample(1)),
            Returns{{7}});
}

// Thread 0 stores 1 and then 2. Thread 1 waits for that, does `between`, and reads the cell.
Returns reads_after(std::string_view between, Shape shape = {.threads = 2},
                    Space space = Space::global, bool stale_loads = true) {
  TestKernel kernel(volta,
                    fmt::format(R"(
    or.b32 %r0, %thread, %block;
    setp.ne.u32 %p0, %r0, 0;
    mov.u32 %old, 0;
    @%p0 bra wait;
    st.u32 [%cell], 1;
    st.u32 [%cell], 2;
    st.volatile.global.u32 [lock], 1;
  wait:
    ld.volatile.global.u32 %r0, [lock];
    setp.eq.u32 %p1, %r0, 0;
    @%p1 bra wait;
    {}
    ld.u32 %old, [%cell];)",
                                between),
                    shape, space);
  kernel.options.stale_loads = stale_loads;
  return returns_of(kernel.explore());
}

const Returns any_version{{2, 0}, {2, 1}, {2, 2}};
const Returns fresh_only{{2, 2}};

TEST(Staleness, ARelaxedFlagOrdersNothingInEitherSpace) {
  EXPECT_EQ(reads_after(""), any_version);
  EXPECT_EQ(reads_after("", {.threads = 2}, Space::shared), any_version);
  EXPECT_EQ(reads_after("", {.threads = 2}, Space::global, false), fresh_only);
}

TEST(Staleness, BarriersAndWarpSyncsMakeLoadsFresh) {
  EXPECT_EQ(reads_after("bar.sync 0;"), fresh_only);
  EXPECT_EQ(reads_after("bar.warp.sync 3;"), fresh_only);
}

TEST(Staleness, NothingOfBlockScopeCoversAnotherBlock) {
  EXPECT_EQ(reads_after("membar.cta; bar.sync 0; bar.warp.sync 1;", {.blocks = 2}), any_version);
}

TEST(Staleness, ALockNeedsItsFences) {
  EXPECT_EQ(cells_of(TestKernel(volta, spin_lock(), {.blocks = 2}).explore()), Cells{2});
  EXPECT_EQ(cells_of(TestKernel(volta, spin_lock(""), {.blocks = 2}).explore()), (Cells{1, 2}));
}

// The cell after two volatile adds under a lock, with `release` before the unlock.
Cells locked_adds(std::string_view release, Shape shape = {.blocks = 2},
                  Space space = Space::global) {
  const std::string call = fmt::format(R"(
  acquire:
    atom.global.cas.b32 %r0, [lock], 0, 1;
    setp.ne.u32 %p0, %r0, 0;
    @%p0 bra acquire;
    membar.gl;
    ld.volatile.u32 %old, [%cell];
    add.u32 %r1, %old, 1;
    st.volatile.u32 [%cell], %r1;
    {}
    atom.global.exch.b32 %r0, [lock], 0;)",
                                       release);
  return cells_of(TestKernel(volta, call, shape, space).explore());
}

TEST(Release, TowardsAnotherBlockNeedsDeviceScope) {
  EXPECT_EQ(locked_adds(""), (Cells{1, 2}));
  EXPECT_EQ(locked_adds("membar.cta;"), (Cells{1, 2}));
  EXPECT_EQ(locked_adds("ld.volatile.u32 %r1, [%cell];"), (Cells{1, 2}));
  EXPECT_EQ(locked_adds("membar.gl;"), Cells{2});
  EXPECT_EQ(locked_adds("atom.release.gpu.global.add.u32 %r1, [lock], 0;"), Cells{2});
}

TEST(Release, IsNeededWithinABlockToo) {
  for (const Space space : {Space::global, Space::shared}) {
    EXPECT_EQ(locked_adds("", {.threads = 2}, space), (Cells{1, 2}));
    EXPECT_EQ(locked_adds("membar.cta;", {.threads = 2}, space), Cells{2});
  }
}

TEST(Scope, ABlockScopeAtomicIsAtomicOnlyWithinItsBlock) {
  const std::string_view add = "atom.cta.add.u32 %old, [%cell], %value;";
  const std::string in_block_0 =
      fmt::format("setp.eq.u32 %p0, %block, 0; @%p0 {} @!%p0 ld.volatile.u32 %old, [%cell];", add);
  for (const unsigned target : {pascal, volta}) {
    EXPECT_EQ(cells_of(TestKernel(target, add, {.blocks = 2}).explore()), (Cells{1, 2}));
    EXPECT_EQ(cells_of(TestKernel(target, in_block_0, {.threads = 70, .blocks = 2}).sample(10)),
              Cells{70});
  }
}

}  // namespace
}  // namespace atomcheck::sim::testing
