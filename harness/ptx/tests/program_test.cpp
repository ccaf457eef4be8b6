// Whole modules: parsing, scopes, data, calls, origins and reconvergence.
#include <gmock/gmock.h>

#include <random>

#include "ptx/tests/lone_thread.h"

namespace atomcheck::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::uint64_t final_r0(const std::string& body, const std::string& before = "") {
  LoneThread thread(lower_body(body + "st.u32 [out], r0;", before));
  EXPECT_EQ(thread.run(), "exit");
  return thread.load(thread.address_of("out"), 4);
}

std::string repeated(const std::string& text, int count) {
  std::string result;
  for (int copy = 0; copy < count; ++copy) result += text;
  return result;
}

const std::string sample_functions = R"(
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.func (.param .b32 result) twice(.param .b32 value);
.const .align 4 .b8 table[8] = {1, 0, 0, 0, 42};
.global .attribute(.managed) .u64 pointers[] = {generic(table)+4, twice};
.func (.param .b32 result) twice(.param .b32 value) {
  .reg .b32 r<2>; .local .u32 spill;
  .loc 2 20 1
  ld.param.u32 r0, [value]; st.local.u32 [spill], r0; add.u32 r0, r0, r0;
  st.param.b32 [result+0], r0; ret;
}
.func (.reg .b32 sum) plus(.reg .b32 a, .reg .b32 b) { add.u32 sum, a, b; }
.file 1 "/a b/caf\303\251.cu", 0, 0
.file 2 "header.cuh"
.section .debug_str { $name: .b8 102, 0 }
)";

std::string call_with_r0(const std::string& callee, const std::string& prototype = "") {
  return "{ .param .b32 in; .param .b32 back; st.param.b32 [in], r0; call.uni (back), " + callee +
         ", (in)" + prototype + "; ld.param.b32 r0, [back]; }";
}

TEST(Parsing, ErrorsNameTheLine) {
  const std::pair<std::string, std::string> examples[] = {
      {"", "line 1: expected '.version'"},
      {".version 8.0\n.target debug\n", "expected a target"},
      {module_text("mov.u32 r0, 1"), "line 9: expected ';'"},
      {module_text("ld.u32 r0, [d0};"), "line 8: expected ']'"},
      {module_text("/* a\nb */ #"), "line 9: stray byte 0x23"},
      {module_text("/*"), "line 8: a comment is never closed"},
      {module_text("L: L: ret;"), "L is declared twice"},
      {module_text(".local .align 3 .b8 x;"), "power of two"},
      {module_text(".local .b8 x[4294967296][4294967296];"), "a smaller array"},
      {module_text(repeated("{", 100'000)), "nest less deeply"},
      {module_text("", ".file 1 \"open"), "line 5: a string is never closed"},
  };
  for (const auto& example : examples) {
    EXPECT_THAT([&] { Module{example.first}; },
                ThrowsMessage<SyntaxError>(HasSubstr(example.second)));
  }
}

TEST(Parsing, ReadsAByteOrderMarkAndCarriageReturns) {
  const Module module(
      "\xef\xbb\xbf.version 8.0\r\n.target sm_90a\r\n.entry k() {\r\n// atomcheck: begin call\r\n"
      "// another\r\n// atomcheck: end call\r\n}\r\n");
  const ir::Program program = module.lower("k");
  EXPECT_EQ(program.target, 90U);
  ASSERT_EQ(program.code.size(), 3U);
  EXPECT_TRUE(std::holds_alternative<ir::BeginCall>(program.code[0].action));
  EXPECT_TRUE(std::holds_alternative<ir::EndCall>(program.code[1].action));
}

TEST(Parsing, ListsEntriesAndInitialValues) {
  const Module module(module_text("", sample_functions + ".global .u32 seven = 7, zero;"));
  EXPECT_THAT(module.entries(), ElementsAre("k"));
  EXPECT_EQ(module.initial_value("seven"), 7U);
  EXPECT_EQ(module.initial_value("zero"), 0U);
  EXPECT_THROW(module.initial_value("table"), std::out_of_range);
  EXPECT_THROW(module.initial_value("absent"), std::out_of_range);
  EXPECT_THROW(module.lower("twice"), std::out_of_range);
}

TEST(Parsing, DamagedTextIsRefusedOrLowersToAWellFormedProgram) {
  const std::string original = module_text(
      "L: .loc 2 3 4, function_name $name, inlined_at 1 2 3\n" + call_with_r0("twice") +
          "ld.v2.u64 {d0, d1}, [pointers+0]; mov.b64 {r1, r2}, d0; call (r0), plus, (r0, -1);"
          "T: .branchtargets L, M; @!p0 brx.idx r0, T; M: setp.lt.f32 p0|p1, r0, 1.5; @p0 bra L;",
      sample_functions);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int lowered = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = original;
    const std::string piece = original.substr(random() % original.size(), random() % 6);
    const std::size_t at = random() % text.size();
    text.replace(at, random() % 6, piece);
    try {
      const Module module(text);
      for (const std::string& entry : module.entries()) {
        EXPECT_NO_THROW(LoneThread(module.lower(entry)).run(200)) << text;
        EXPECT_NO_THROW(Module(module.extract({entry}))) << text;
        ++lowered;
      }
      module.with_deadline();
    } catch (const SyntaxError& error) {
      EXPECT_THAT(error.what(), HasSubstr("PTX line"));
    }
  }
  EXPECT_GT(lowered, 1000);
}

TEST(Lowering, ScopesHaveTheirOwnRegistersAndLabels) {
  const std::string add_three =
      "{ .reg .b32 r1; mov.u32 r1, 3;"
      "again: add.u32 r0, r0, 1; sub.u32 r1, r1, 1; setp.ne.u32 p0, r1, 0; @p0 bra again; }";
  EXPECT_EQ(final_r0("mov.u32 r1, 100;" + add_three + add_three + "add.u32 r0, r0, r1;"), 106U);
}

TEST(Lowering, IndexedBranchesPickTheirTarget) {
  const std::string rest =
      "T: .branchtargets A, B; brx.idx r1, T; A: mov.u32 r0, 10; B: add.u32 r0, r0, 1;";
  EXPECT_EQ(final_r0(rest), 11U);
  EXPECT_EQ(final_r0("mov.u32 r1, 1;" + rest), 1U);
  EXPECT_THAT(LoneThread(lower_body("mov.u32 r1, 2;" + rest)).run(), HasSubstr("no target"));
}

TEST(Lowering, DataStartsWithItsInitialiser) {
  EXPECT_EQ(final_r0("ld.global.u64 d0, [pointers]; ld.u32 r0, [d0];", sample_functions), 42U);
  EXPECT_EQ(
      final_r0(
          "ld.u8 r0, [bytes]; ld.u8 r1, [whole+5]; setp.eq.u32 p0, r0, r1; selp.u32 r0, r0, 0, p0;",
          ".global .u8 bytes[1] = {0xff0000000000(out)}; .global .u64 whole = out;"),
      ir::global_variables_base >> 40);
}

TEST(Lowering, OnlyMentionedVariablesArePlacedAndTheyDoNotTouch) {
  const ir::Program program =
      lower_body("mov.u32 r0, a; mov.u32 r0, b; mov.u32 r0, dynamic;",
                 ".shared .b8 a[16], b[16]; .shared .b8 unused; .extern .shared .b8 dynamic[];");
  ASSERT_EQ(program.variables.size(), 2U);
  EXPECT_GT(program.variables[1].address, program.variables[0].address + 16);
  EXPECT_GT(program.dynamic_shared_address, program.variables[1].address + 16);
  EXPECT_EQ(actions_of<ir::Compute>(program).back().a.constant, program.dynamic_shared_address);
}

TEST(Calls, PassParametersAndRegisters) {
  const std::string body = ".local .u32 mine; st.local.u32 [mine], 100; mov.u32 r0, 3;" +
                           call_with_r0("twice") + "call (r0), plus, (r0, 1); call vprintf;" +
                           "ld.local.u32 r1, [mine]; call (r0), plus, (r1, r0);";
  EXPECT_EQ(final_r0(body, sample_functions), 107U);
}

TEST(Calls, ReuseRegistersAndLocalMemory) {
  const ir::Program once = lower_body(call_with_r0("twice"), sample_functions);
  const ir::Program often = lower_body(repeated(call_with_r0("twice"), 10), sample_functions);
  EXPECT_EQ(often.registers, once.registers);
  EXPECT_EQ(often.local_bytes, once.local_bytes);
}

TEST(Calls, FollowAPointerToAKnownFunction) {
  const std::string call = "P: .callprototype (.param .b32 _) _ (.param .b32 _); mov.u32 r0, 4;" +
                           call_with_r0("d0", ", P");
  EXPECT_EQ(final_r0("ld.u64 d0, [pointers+8];" + call, sample_functions), 8U);
  EXPECT_THAT(LoneThread(lower_body("ld.u64 d0, [pointers];" + call, sample_functions)).run(),
              HasSubstr("indirect call"));
}

TEST(Calls, AFailedAssertTraps) {
  EXPECT_EQ(actions_of<ir::Trap>(lower_body("call.uni __assertfail, (); trap;")).size(), 2U);
}

TEST(Lowering, WhatWouldNotFitIsUnsupported) {
  std::string doubling = ".func f0() {}";
  for (int level = 1; level < 60; ++level) {
    const std::string call = "call f" + std::to_string(level - 1) + ";";
    doubling += ".func f" + std::to_string(level) + "() {" + call + call + "}";
  }
  const auto ending = [](const std::string& body, const std::string& before = "") {
    return LoneThread(lower_body(body, before)).run();
  };
  EXPECT_THAT(ending("call f59;", doubling), HasSubstr("so large"));
  EXPECT_THAT(ending("call f;", ".func f() { call f; }"), HasSubstr("recursive call to f"));
  EXPECT_THAT(ending(".local .b8 x[1000000];"), HasSubstr("local memory"));
  EXPECT_THAT(ending(".global .b8 x[100000000000];"), HasSubstr("as large as x"));
  EXPECT_THAT(ending("mov.u32 r0, " + repeated("-", 100'000) + "1;"), HasSubstr("the form of"));
}

TEST(Origins, ChainThroughInliningAndCalls) {
  const ir::Program program = lower_body(
      ".loc 1 5 1\n.loc 2 6 1, function_name $name, inlined_at 1 5 1\n"
      ".loc 2 7 1, function_name $name, inlined_at 2 6 1\n" +
          call_with_r0("twice"),
      sample_functions);
  const ir::Origin& origin = program.origins.at(program.code.at(1).origin);
  EXPECT_EQ(origin.opcode, "ld.param.u32");
  EXPECT_EQ(origin.ptx_line, 13U);
  std::vector<std::string> frames;
  frames.reserve(origin.frames.size());
  for (const auto& [file, line] : origin.frames)
    frames.push_back(file + ":" + std::to_string(line));
  EXPECT_THAT(frames,
              ElementsAre("header.cuh:20", "header.cuh:7", "header.cuh:6", "/a b/café.cu:5"));
}

// For each conditional branch, the number that is moved into r0 where it reconverges, or else -1.
std::vector<int> meeting_points(const std::string& body) {
  const ir::Program program = lower_body(body);
  std::vector<int> marks;
  for (const ir::Branch& branch : actions_of<ir::Branch>(program)) {
    if (branch.predicate == ir::no_register) continue;
    const auto* const move = std::get_if<ir::Compute>(&program.code.at(branch.reconverge).action);
    marks.push_back(move == nullptr ? -1 : static_cast<int>(move->a.constant));
  }
  return marks;
}

TEST(Reconvergence, IsAtTheJoinOrAfterTheLoop) {
  EXPECT_THAT(
      meeting_points("@p0 bra E; mov.u32 r0, 1; bra J; E: mov.u32 r0, 2; J: mov.u32 r0, 3;"),
      ElementsAre(3));
  EXPECT_THAT(meeting_points("L: @p0 bra X; @p1 bra L; mov.u32 r0, 1; X: mov.u32 r0, 2;"),
              ElementsAre(2, 2));
  EXPECT_THAT(meeting_points("L: mov.u32 r0, 1; @p0 bra L; ret;"), ElementsAre(-1));
}

TEST(Reconvergence, IgnoresPathsThatTrapOrLeaveEarly) {
  for (const std::string leave : {"trap;", "exit;", "ret;"}) {
    const std::string main_path = "@p0 bra J; @p1 bra X; mov.u32 r0, 1; J: mov.u32 r0, 2; ret;";
    EXPECT_THAT(meeting_points(main_path + "X: mov.u32 r0, 3;" + leave), ElementsAre(2, 1))
        << leave;
  }
  EXPECT_THAT(meeting_points("@p0 bra J; @p1 ret; mov.u32 r0, 1; J: mov.u32 r0, 2;"),
              ElementsAre(2, 1));
}

TEST(Reconvergence, WorksInsideEndlessLoops) {
  EXPECT_THAT(meeting_points("L: mov.u32 r0, 1; @p0 bra J; mov.u32 r0, 2; J: mov.u32 r0, 3;"
                             "@p1 bra L; mov.u32 r0, 4; bra L;"),
              ElementsAre(3, 1));
}

}  // namespace
}  // namespace atomcheck::ptx
