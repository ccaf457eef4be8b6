// The rewrites that make text for ptxas and the driver.
#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "ptx/tests/lone_thread.h"
#include "support/files.h"
#include "support/process.h"

namespace atomcheck::ptx {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void expect_assembles(const std::string& text) {
  const TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "module.ptx";
  write_file(file, text);
  const auto ptxas = std::filesystem::canonical(ATOMCHECK_NVCC).replace_filename("ptxas");
  const Finished finished =
      run_process({ptxas, "-arch=sm_90", file, "-o", folder.path() / "cubin"});
  EXPECT_EQ(finished.exit_code, 0) << finished.output << text;
}

std::string two_kernels(const std::string& target) {
  return ".version 7.8\n.target " + target + R"(
.address_size 64
.func helper();
.global .u32 pointed_at;
.global .u64 pointer = generic(pointed_at);
.global .u32 unused_data;
.func unused_function() { ret; }
.visible .entry unused_entry() { .loc 3 1 1
  call unused_function; st.global.u32 [unused_data], 1; }
.visible .entry kept() { .loc 1 10 1
  call helper; }
.func helper() { .loc 1 20 1
  .loc 2 30 1, function_name $unused_name, inlined_at 1 20 1
  st.global.u64 [pointer], 0; }
.file 1 "probe.cu"
.file 2 "header.cuh"
.file 3 "unused.cuh"
.section .debug_str { $unused_name: .b8 102, 0 }
.section .debug_info { .b64 unused_function }
)";
}

TEST(Extract, KeepsOnlyWhatTheEntriesUse) {
  for (const char* target : {"sm_86", "sm_86, debug"}) {
    const std::string text = Module(two_kernels(target)).extract({"kept"});
    EXPECT_THAT(text,
                AllOf(HasSubstr(target), HasSubstr(".u32 pointed_at"), Not(HasSubstr("unused"))));
    expect_assembles(text);

    const ir::Program program = Module(text).lower("kept");
    const ir::Origin& store = program.origins.at(program.code.at(0).origin);
    ASSERT_EQ(store.frames.size(), 3U);
    EXPECT_EQ(store.frames[0].file, "header.cuh");
    EXPECT_EQ(store.frames[2].line, 10U);
  }
}

TEST(Extract, RefusesAnUnknownEntry) {
  EXPECT_THROW(Module(two_kernels("sm_86")).extract({"helper"}), std::out_of_range);
}

TEST(OlderVersions, StartAtTheFirstThatKnowsTheTarget) {
  const std::vector<std::string> texts = Module(two_kernels("sm_86")).with_older_versions();
  ASSERT_EQ(texts.size(), 7U);
  EXPECT_EQ(texts.front(), two_kernels("sm_86").replace(9, 3, "7.1"));
  EXPECT_EQ(texts.back(), two_kernels("sm_86").replace(9, 3, "7.7"));
  EXPECT_TRUE(Module(two_kernels("sm_90")).with_older_versions().empty());
}

struct TimedRun {
  std::string ending;
  std::uint64_t expired;  // what the thread's block reports
  std::uint64_t out;
};

TimedRun run_with_deadline(const std::string& body, std::uint64_t deadline = 500,
                           const std::string& before = "") {
  const Deadlined deadlined =
      Module(module_text("st.u32 [out], 0;" + body, before)).with_deadline();
  LoneThread thread(Module(deadlined.text).lower("k"));
  const bool has_loops = !deadlined.loops.empty();
  if (has_loops) thread.store(thread.address_of(deadline_variable), 8, deadline);
  const std::string ending = thread.run();
  const std::uint64_t slot = std::uint64_t{4} * (4099 % expiry_slots);
  return {ending, has_loops ? thread.load(thread.address_of(expired_variable) + slot, 4) : 0,
          thread.load(thread.address_of("out"), 4)};
}

// No predicate is ever set, so none of these ends by itself.
const char* const loops_with_an_exit[] = {
    "L: @!p0 bra.uni L;",
    "L: @p0 bra X; add.u32 r0, r0, 1; bra.uni L; X:",
    "L: @p1 bra T; @!p0 bra L; bra X; T: trap; X:",
    "L: @!p1 bra C; @p0 bra X; C: bra L; X:",
    "O: add.u32 r0, r0, 1; I: @!p0 bra I; @!p1 bra O;",
    "@p1 bra B; A: @p0 bra X; B: add.u32 r0, r0, 1; bra A; X:",
    "T: .branchtargets L, X; L: brx.idx.uni r0, T; X:",
    "{ .reg .pred inner; mov.pred inner, 1; L: @inner bra L; }",
};

TEST(Deadline, ALateThreadLeavesByTheLoopsOwnExit) {
  for (const std::string loop : loops_with_an_exit) {
    const std::string body = loop + " st.u32 [out], 7;";
    EXPECT_EQ(LoneThread(lower_body(body)).run(), "endless") << loop;
    const TimedRun run = run_with_deadline(body);
    EXPECT_EQ(run.ending, "exit") << loop;
    EXPECT_EQ(run.expired, 1U) << loop;
    EXPECT_EQ(run.out, 7U) << loop;

    const std::string text = Module(module_text(body)).with_deadline().text;
    EXPECT_THAT(text, Not(HasSubstr("exit"))) << loop;
    expect_assembles(text);
  }
}

TEST(Deadline, OnlyALoopWithNoWayOutGetsAnExit) {
  const std::string body = "A: @!p0 bra A; st.u32 [out], 7; B: @p1 trap; bra B;";
  const TimedRun run = run_with_deadline(body);
  EXPECT_EQ(run.ending, "exit");
  EXPECT_EQ(run.out, 7U);
  expect_assembles(Module(module_text(body)).with_deadline().text);
}

TEST(Deadline, NamesTheFirstLoopThatWasLate) {
  const std::string body = "A: @p0 bra A;\nB: @!p0 bra B;\nC: @!p0 bra C;";
  EXPECT_EQ(run_with_deadline(body).expired, 2U);
  const Deadlined deadlined = Module(module_text(body)).with_deadline();
  ASSERT_EQ(deadlined.loops.size(), 3U);
  EXPECT_EQ(deadlined.loops[1].ptx_line, 9U);
}

TEST(Deadline, ChangesNothingBeforeItPasses) {
  const std::string body =
      "L: add.u32 r0, r0, 1; setp.lt.u32 p0, r0, 100; @p0 bra L; st.u32 [out], r0;";
  const TimedRun run = run_with_deadline(body, 10'000);
  EXPECT_EQ(run.expired, 0U);
  EXPECT_EQ(run.out, 100U);
  EXPECT_LT(run_with_deadline(body, 100).out, 100U);
}

TEST(Deadline, EndsLoopsInAndAroundACall) {
  const std::string spin = ".func spin() { .reg .pred never; L: @never ret; bra L; }";
  const TimedRun run = run_with_deadline("L: call spin; @!p0 bra L; st.u32 [out], 7;", 500, spin);
  EXPECT_EQ(run.expired, 1U);
  EXPECT_EQ(run.out, 7U);
}

TEST(Deadline, RefusesABranchThatItCannotFollow) {
  EXPECT_THROW(Module(module_text("bra nowhere;")).with_deadline(), SyntaxError);
}

TEST(Deadline, EndsEveryRandomGraph) {
  constexpr unsigned blocks = 7;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto label = [&] { return "L" + std::to_string(random() % (blocks + 1)); };
  const char* const guards[] = {"", "@p0 ", "@!p0 ", "@p1 ", "@!p1 "};
  int expired = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string body = "T: .branchtargets " + label() + ", " + label() + ";";
    for (unsigned block = 0; block < blocks; ++block) {
      const std::string actions[] = {"bra " + label(), "bra " + label(),  "bra " + label(),
                                     "brx.idx r0, T",  "not.pred p1, p1", "ret"};
      body += "L" + std::to_string(block) + ": " + guards[random() % std::size(guards)];
      body += actions[random() % std::size(actions)] + ";";
    }
    body += "L" + std::to_string(blocks) + ": ret;";
    const TimedRun run = run_with_deadline(body, 1000);
    ASSERT_EQ(run.ending, "exit") << body;
    ASSERT_EQ(run.expired != 0, LoneThread(lower_body(body)).run(1000) == "endless") << body;
    expired += run.expired != 0;
  }
  EXPECT_GT(expired, 300);
}

}  // namespace
}  // namespace atomcheck::ptx
