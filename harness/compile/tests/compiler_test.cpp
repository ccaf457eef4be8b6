#include "codec/nvcc_flags.h"
#include "compile/tests/compiler_fixture.h"
#include "ptx/module.h"
#include "support/error.h"

namespace atomcheck::compile {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::ThrowsMessage;

using Compiling = CompilerFixture;

TEST_F(Compiling, SubjectsOfOneHeaderShareACompile) {
  write("h.cuh", R"(struct Wrapped { explicit __device__ Wrapped(int x) : bits(x) {} int bits; };
__device__ int add(int* p, int v) { return atomicAdd(p, v); }
__device__ void quiet(Wrapped* p, Wrapped v) { atomicXor(&p->bits, v.bits); }
__device__ int racy(int* p, int v) { int old = *p; *p = old + v; return old; }
)");
  const auto probes = compile({
      request({.function = "add"}),
      request({.function = "quiet", .types = {"Wrapped"}, .format = "i32", .spaces = {"shared"}}),
      request({.function = "racy"}),
      request({.function = "atomicSub"}),
      request({.function = "quiet", .types = {"Wrapped"}, .format = "i32", .returns = "old"}),
      request({.call = "[&] { return add({base} + {index}, {value}); }()"}),
      request({.function = "add", .returns = "none"}),
      request({.function = "add"}),
  });
  EXPECT_EQ(compiles(), 1);

  ASSERT_EQ(probes[0].error, "");
  EXPECT_THAT(tested_in(probes[0]),
              ElementsAre("atom.global.add.u32 h.cuh:2", "atom.shared.add.u32 h.cuh:2"));
  EXPECT_THAT(probes[0].warnings, IsEmpty());
  EXPECT_EQ(probes[0].semantics.returns, Returns::old_value);
  for (const probe::Kernel& kernel : probes[0].kernels) {
    EXPECT_THAT(ptx::Module(kernel.ptx).entries(), ElementsAre(kernel.entry));
    EXPECT_THAT(kernel.ptx, HasSubstr(".maxntid 1024"));
  }
  EXPECT_EQ(probes[1].semantics.returns, Returns::none);
  EXPECT_THAT(tested_in(probes[1]), ElementsAre("atom.shared.xor.b32 h.cuh:3"));
  EXPECT_THAT(probes[2].warnings, ElementsAre(HasSubstr("no atomic instruction at all")));
  EXPECT_THAT(probes[3].warnings, ElementsAre(HasSubstr("no atomic instruction comes from h.cuh")));
  EXPECT_THAT(probes[4].error, HasSubstr("is void"));
  EXPECT_EQ(probes[5].tested, probes[0].tested);
  EXPECT_EQ(probes[7].ptx_hash, probes[0].ptx_hash);
  EXPECT_NE(probes[3].ptx_hash, probes[0].ptx_hash);
  EXPECT_EQ(probes[6].semantics.returns, Returns::none);
}

TEST_F(Compiling, ABadSubjectFailsAlone) {
  write("h.cuh",
        R"(template <typename T> __device__ T swap(T* p, T v) { return atomicCAS(p, v, v); }
__device__ int elsewhere(int* p, int v);
__device__ inline int naps(int* p, int v) { asm volatile("nanosleep.u32 1;"); return v; }
__device__ inline int forgets(int* p, int v) {
  if (v != 0) return atomicAdd(p, v);
}
__device__ inline int traps(int* p, int v) {
  switch (v & 1) {
    case 0: return atomicAdd(p, v);
    case 1: return atomicSub(p, -v);
  }
}
__device__ inline int bare(int* p, int v) {
  if (v == 0) return;
  return atomicAdd(p, v);
}
)");
  std::vector<probe::Request> requests{
      request({.function = "swap", .types = {"unsigned short"}}),
      request({.function = "swap", .types = {"decltype(0.0)"}, .format = "i32"}),
      request({.function = "misspelt"}),
      request({.function = "elsewhere"}),
      request({.function = "naps"}),
      request({.function = "forgets"}),
      request({.function = "traps"}),
      request({.function = "swap"}),
      request({.function = "bare"}),
  };
  for (probe::Request& each : requests) each.arch = {50};
  if (!Compiler(settings).can_target({50})) GTEST_SKIP() << "this nvcc has no target below sm_70";
  const auto probes = compile(requests);
  EXPECT_EQ(compiles(), 2);

  EXPECT_THAT(probes[0].error, AllOf(HasSubstr("needs sm_70"), HasSubstr("/h.cuh:1: ")));
  EXPECT_THAT(probes[1].error, HasSubstr("size is not the 4 byte(s) of i32"));
  EXPECT_THAT(probes[2].error, HasSubstr("\"misspelt\" is undefined"));
  EXPECT_THAT(probes[3].error, HasSubstr("declared but not defined"));
  EXPECT_THAT(probes[4].error, AllOf(HasSubstr("needs sm_70"), HasSubstr("h.cuh:3")));
  EXPECT_THAT(probes[5].error, HasSubstr("h.cuh:6: missing return"));
  EXPECT_THAT(probes[6].warnings, ElementsAre(HasSubstr("missing return")));
  EXPECT_EQ(probes[7].error, "");
  EXPECT_THAT(probes[7].warnings, IsEmpty());
  EXPECT_THAT(probes[8].error, HasSubstr("h.cuh:14: missing return"));
  for (const probe::Probe& probe : probes) {
    EXPECT_EQ(probe.code_is_rejected, !probe.error.empty()) << probe.error;
  }
}

TEST_F(Compiling, ABadHeaderIsNotCompiledForEachSubject) {
  write("h.cuh", R"(#include <cuda_fp16.h>
__device__ __half add(__half* p, __half v) { return *p + v; })");
  const std::vector requests(
      100, request({.function = "add",
                    .types = {"__half"},
                    .flags = {"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__"}}));
  for (const probe::Probe& probe : compile(requests)) {
    ASSERT_THAT(probe.error, AllOf(HasSubstr("__CUDA_NO_HALF_OPERATORS__"), HasSubstr("h.cuh:2")));
  }
  EXPECT_EQ(compiles(), 2);
}

TEST_F(Compiling, RedefinedBuiltInsAreRenamed) {
  write("h.cuh", R"(#include <cuda_fp16.h>
__device__ float atomicAdd(float* p, float v) { return atomicExch(p, v); }
__device__ void atomicAdd(__half* p, __half v) { atomicAdd((unsigned*)p, 1); }
__device__ double atomicAdd(double* p, double v) { return (uint32_t)atomicAdd((float*)p, v); }
)");
  const auto probes =
      compile({request({.function = "atomicAdd", .types = {"float"}, .spaces = {"global"}}),
               request({.function = "atomicAdd", .types = {"half"}, .spaces = {"global"}}),
               request({.function = "atomicAdd", .types = {"double"}, .spaces = {"global"}})});
  ASSERT_EQ(probes[0].error, "");
  EXPECT_THAT(probes[0].warnings, ElementsAre(HasSubstr("redefines the built-in atomicAdd")));
  EXPECT_THAT(tested_in(probes[0]), ElementsAre("atom.global.exch.b32 h.cuh:2"));
  EXPECT_THAT(tested_in(probes[1]), ElementsAre("atom.global.add.u32 h.cuh:3"));
  EXPECT_THAT(tested_in(probes[2]), ElementsAre("atom.global.exch.b32 h.cuh:2"));
}

TEST_F(Compiling, ResultsConvertUnderPyTorchsDefines) {
  write("h.cuh", R"(struct Half { unsigned short bits; };
__device__ __half vendors(Half* p, Half v) { return atomicAdd((__half*)p, *(__half*)&v); }
__device__ float widens(__half* p, __half v) { return __half2float(atomicAdd(p, v)); }
)");
  const std::vector<std::string> flags{"-D__CUDA_NO_HALF_CONVERSIONS__"};
  const auto probes =
      compile({request({.function = "vendors", .types = {"Half"}, .format = "f16", .flags = flags}),
               request({.function = "widens", .types = {"__half"}, .flags = flags})});
  ASSERT_EQ(probes[0].error, "");
  ASSERT_EQ(probes[1].error, "");
  EXPECT_THAT(probes[0].kernels[0].ptx, Not(HasSubstr("f32")));
  EXPECT_THAT(probes[1].kernels[0].ptx, HasSubstr("cvt.rn.f16.f32"));
}

TEST_F(Compiling, OddPathsAndMacrosStayText) {
  const std::string odd = "caf\u00e9 $HOME, \"it's\" `x`";
  write(odd + "/lib/step.h", "#define STEP(p, v) atomicAdd(p, v)\n");
  write(odd + "/\u00e9 h.cuh",
        "\xef\xbb\xbf#include <step.h>\r\n"
        "static_assert(sizeof(TEXT) == sizeof(\"$HOME, b; c\"), \"\");\r\n"
        "__device__ half add(half* p, half v) { return STEP(p, v); }\r\n");
  setenv("NVCC_PREPEND_FLAGS", " -ccbin=/nowhere/c++ -Dhalf=float", 1);
  const probe::Probe probe =
      compile_one({.header = odd + "/\u00e9 h.cuh",
                   .function = "add",
                   .types = {"half"},
                   .format = "f16",
                   .flags = {"-I" + odd + "/lib", "-DTEXT=\"$HOME, b; c\"", "-G", "-Uhalf", "-c",
                             "-o", "x.o", "-Xcompiler", "'-fPIC'"},
                   .spaces = {"global"}});
  unsetenv("NVCC_PREPEND_FLAGS");
  ASSERT_EQ(probe.error, "");
  EXPECT_THAT(tested_in(probe), Contains(HasSubstr("\u00e9 h.cuh:3")));
  EXPECT_THAT(probe.warnings, IsEmpty());
}

TEST_F(Compiling, AWholeBuildLineIsTaken) {
  write("h.cuh", "__device__ int add(int* p, int v) { return FIRST(p, v) + SECOND; }");
  const probe::Probe probe = compile_one(
      {.function = "add",
       .flags = codec::split_command_line(
           "/usr/local/cuda/bin/nvcc -forward-unknown-to-host-compiler --dlink-time-opt -lto -t 4 "
           "-Xcompiler -Wl,-rpath,/opt/lib -Xcompiler=-fPIC,-Wl,-z,now,-DFIRST=atomicAdd "
           "--compiler-options '-Wall -Wl,--as-needed -DSECOND=0' -Wl,-rpath,$ORIGIN -L '/a b' "
           "-lcuda -Xfatbin -compress-all -Xcudafe '--diag_suppress=177 --display_error_number' "
           "-cudart=static -MD -MT a.o -MF a.d -x cu -c src/a.cu -o a.o"),
       .spaces = {"global"}});
  ASSERT_EQ(probe.error, "");
  EXPECT_THAT(tested_in(probe), ElementsAre("atom.global.add.u32 h.cuh:1"));
}

TEST_F(Compiling, TheLibraryIsFoundAfterTheUsersOwnCopy) {
  write("h.cuh", R"(#include <atomcheck/atomics.cuh>
__device__ int add(int* p, int v) { return atomcheck::fetch_add(p, v); })");
  write("own/atomcheck/atomics.cuh", "#error the own copy\n");
  const probe::Probe probe = compile_one({.function = "add", .spaces = {"global"}});
  ASSERT_EQ(probe.error, "");
  EXPECT_THAT(tested_in(probe), Contains(HasSubstr("h.cuh:2")));
  EXPECT_THAT(probe.warnings, IsEmpty());
  EXPECT_THAT(compile_one({.function = "add", .flags = {"-isystem", "own"}}).error,
              HasSubstr("the own copy"));
}

TEST_F(Compiling, ProofEntriesMakeOneCall) {
  write("h.cuh", "typedef short half; __device__ half add(half* p, half v) { return *p += v; }");
  const std::vector requests{
      request({.function = "add", .types = {"half"}, .format = "i16", .flags = {"-std=c++14"}})};
  const probe::Probe probe = Compiler(settings).compile(requests, probe::Purpose::proof).front();
  ASSERT_EQ(probe.error, "");
  EXPECT_THAT(probe.single_calls[0].ptx,
              AllOf(HasSubstr(ptx::begin_call_comment), HasSubstr(ptx::end_call_comment),
                    Not(HasSubstr("bra"))));
  EXPECT_THAT(probe.single_calls[0].ptx, HasSubstr("_param_5"));
  EXPECT_THAT(probe.single_calls[1].ptx, AllOf(HasSubstr("_param_6"), HasSubstr("ld.shared")));
}

TEST_F(Compiling, WhatCannotBeTriedSaysWhy) {
  write("h.cuh", "");
  EXPECT_THAT(compile_one({.function = "f", .archs = {"sm_999"}}).error,
              HasSubstr("cannot target"));
  EXPECT_THAT(compile_one({.function = "f", .flags = {"-O3; ls"}}).error, HasSubstr("to a shell"));
  const probe::Probe bad_flag = compile_one({.function = "f", .flags = {"--no-such"}});
  EXPECT_THAT(bad_flag.error, HasSubstr("--no-such"));
  EXPECT_FALSE(bad_flag.code_is_rejected);
  const probe::Probe no_header = compile_one({.header = "no/such.h", .function = "f"});
  EXPECT_THAT(no_header.error, AllOf(HasSubstr("no/such.h"), HasSubstr("-I")));
  EXPECT_FALSE(no_header.code_is_rejected);
  EXPECT_THAT([&] { Compiler({.nvcc = root() / "none"}); },
              ThrowsMessage<UserError>(HasSubstr("--nvcc")));
  EXPECT_THAT([&] { Compiler({.ccbin = root() / "none"}); },
              ThrowsMessage<UserError>(HasSubstr("--ccbin")));
}

TEST_F(Compiling, AFailingToolIsNoCompileError) {
  write("h.cuh", "");
  const Compiler compiler(settings);
  const std::vector requests{request({.function = "f"})};
  const auto compile_with = [&](const std::string& script) {
    write("tools/nvcc", "#!/bin/sh\n" + script);
    std::filesystem::permissions(settings.nvcc, std::filesystem::perms::owner_all);
    compiler.compile(requests, probe::Purpose::campaign);
  };
  EXPECT_THAT([&] { compile_with("echo 'error: No space left on device'; exit 1"); },
              ThrowsMessage<UserError>(HasSubstr("is full")));
  EXPECT_THAT([&] { compile_with("echo 'Catastrophic error: out of memory'; exit 1"); },
              ThrowsMessage<UserError>(HasSubstr("ran out of memory")));
  EXPECT_THAT([&] { compile_with("exit 137"); }, ThrowsMessage<UserError>(HasSubstr("137")));
}

}  // namespace
}  // namespace atomcheck::compile
