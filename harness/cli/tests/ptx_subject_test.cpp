// Subjects that are functions in a PTX file.

#include "cli/tests/program.h"

namespace atomcheck::cli {
namespace {

constexpr std::string_view functions = R"(.version 7.8
.target sm_75
.address_size 64
.file 1 "kernels.py"

.visible .func (.param .b32 out) add(.param .b64 cell, .param .b32 value) {
  .reg .b64 %a; .reg .b32 %v;
  ld.param.u64 %a, [cell]; ld.param.u32 %v, [value];
  .loc 1 7 0
  atom.add.u32 %v, [%a], %v;
  st.param.b32 [out], %v;
  ret;
}
.func (.reg .b32 %old) _ZN2ns4racyEiPim(.reg .b32 %v, .reg .b64 %base, .reg .b64 %i, .reg .b32 %size) {
  .reg .b64 %a;
  cvt.u64.u32 %a, %size; mad.lo.u64 %a, %i, %a, %base;
  .loc 1 12 0
  ld.u32 %old, [%a]; add.u32 %v, %v, %old; st.u32 [%a], %v;
  ret;
}
.func in_shared(.param .b32 cell, .param .b32 value) {
  .reg .b32 %a, %v;
  ld.param.u32 %a, [cell]; ld.param.u32 %v, [value];
  red.shared.max.s32 [%a], %v;
  ret;
}
.func in_global(.param .b64 cell, .param .align 2 .b8 value[4]) {
  .reg .b64 %a; .reg .b32 %v; .reg .b16 %h<2>;
  ld.param.u64 %a, [cell]; ld.param.b16 %h0, [value]; ld.param.b16 %h1, [value+2];
  mov.b32 %v, {%h0, %h1};
  red.global.add.noftz.f16x2 [%a], %v;
  ret;
}
.visible .entry kernel() { ret; }
)";

class PtxSubjects : public Program {
 protected:
  PtxSubjects() { write_file(folder / "k.PTX", "\xef\xbb\xbf" + std::string(functions)); }

  Finished on_file(const std::string& command, const Words& more, const std::string& format = "i32",
                   const std::string& op = "add") const {
    return run(Words{command, "k.PTX", "--format", format, "--op", op, "--seed", "1"} + more);
  }

  const Words racy{"--call", "ns::racy({value}, {base}, {index}, 4)"};
};

TEST_F(PtxSubjects, AreCheckedProvedAndFuzzedOnTheirOwnTarget) {
  EXPECT_THAT(on_file("check", {"--function", "add", "--cases", "200"}),
              Ends(0, "atom.add.u32 at kernels.py:7"));
  EXPECT_THAT(on_file("prove", {"--function", "add"}), Ends(0, "sm_75"));
  EXPECT_THAT(on_file("fuzz", {"--function", "add", "--time", "2s"}), Ends(0, "PASS"));
  EXPECT_THAT(on_file("prove", {"--function", "add"}, "i32", "sub"), Ends(1, "wrong-value"));
}

TEST_F(PtxSubjects, AFaultNamesItsLineAndReplays) {
  EXPECT_THAT(on_file("check", racy + Words{"--cases", "200"}), Ends(1, "kernels.py:12"));
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(1, "lost-update"));
}

TEST_F(PtxSubjects, AreHeldToTheSpaceThatTheirAtomicsName) {
  write_file(folder / "m.toml", R"(subject = [
    {header = "k.PTX", function = "in_shared", format = "i32", op = "max"},
    {header = "k.PTX", function = "in_global", format = "f16x2", op = "add"}])");
  EXPECT_THAT(run({"check", "m.toml", "--cases", "200"}), Ends(0, "2 pass"));
  EXPECT_THAT(run({"compile", "m.toml", "--prebuilt", "probes"}), Ends(0, ""));
  EXPECT_THAT(run({"check", "m.toml", "--cases", "200", "--prebuilt", "probes"}),
              Ends(0, "2 pass"));
}

TEST_F(PtxSubjects, WhatDoesNotFitGetsTheListOfFunctions) {
  for (const auto& [finished, cause] :
       {std::pair(on_file("check", {"--function", "kernel"}), "is a kernel"),
        std::pair(on_file("check", {"--function", "sub"}), "no function sub"),
        std::pair(on_file("check", {"--function", "ns::racy"}), "--call"),
        std::pair(on_file("check", {"--function", "add"}, "u64"), "does not fit")}) {
    EXPECT_THAT(finished, Ends(2, cause));
    EXPECT_THAT(finished, Ends(2, "add(b64, b32) -> b32"));
  }
  write_file(folder / "k.PTX", "int main() {}");
  EXPECT_THAT(on_file("check", {"--function", "add"}), Ends(2, "is not PTX"));
}

}  // namespace
}  // namespace atomcheck::cli
