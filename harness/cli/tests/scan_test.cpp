// scan on a small tree of our own and on PyTorch's and CuPy's headers, and reproduce.

#include <set>

#include "cli/tests/program.h"
#include "manifest/manifest_file.h"

namespace atomcheck::cli {
namespace {

using testing::UnorderedElementsAre;

constexpr std::string_view tree_header = R"(
#pragma once
#include <lib/config.h>
namespace lib {
__device__ inline long long atomic_max(long long* cell, long long value) {
  return atomicMax(reinterpret_cast<Wide*>(cell), static_cast<Wide>(value));
}
template <typename T>
struct Adder {
  __device__ void operator()(T& cell, T value) const { atomicAdd(&cell, value); }
};
#define DEFINE(name, native) \
  __device__ inline unsigned name(unsigned* base, int index, unsigned value) { return native(base + index, value); }
DEFINE(update_flags, atomicOr)
__device__ inline int plain_sum(int* cell, int value) { return *cell + value; }
__device__ inline void count_event() { static __device__ int events; atomicAdd(&events, 1); }
})";

constexpr std::string_view tree_program = R"(
#include <lib/atomics.cuh>
namespace {
__device__ int fetch_min(int* cell, int value) { return atomicMin(cell, value); }
__global__ void kernel(int* cells) { lib::Adder<int>()(cells[0], fetch_min(cells + 1, STEP)); }
}
int main() { kernel<<<1, 1>>>(nullptr); })";

class Scan : public Program {
 protected:
  Scan() {
    folder = temporary.path() /
             "my tr\xc3\xa9"
             "e";
  }

  void write_tree() const {
    write_file(folder / "include/lib/config.h", "typedef unsigned long long Wide;");
    write_file(folder / "include/lib/atomics.cuh", tree_header);
    write_file(folder / "src/main.cu", tree_program);
    write_file(folder / "src/broken.cu", "__device__ void add(int* p, int v) { atomicAdd(p, v) }}");
    const nlohmann::json command{{"directory", folder},
                                 {"file", "src/main.cu"},
                                 {"command", "nvcc -Iinclude -DSTEP=2 -arch=sm_86 -c src/main.cu"}};
    write_file(folder / "build/compile_commands.json", nlohmann::json::array({command}).dump());
  }

  Finished scan(const Words& more) const {
    return run(Words{"scan", "--cases", "100", "--seed", "1", "--json", "../r.json"} + more);
  }

  std::set<std::string> subjects_that(const std::string& verdict) const {
    std::set<std::string> names;
    const nlohmann::json report = json("../r.json");
    for (const nlohmann::json& result : report["results"]) {
      if (result["verdict"] == verdict) names.insert(result["subject"].get<std::string>());
    }
    return names;
  }
};

TEST_F(Scan, FindsEachKindOfFunctionAndAccountsForTheRest) {
  write_tree();
  const Finished finished = scan({"."});
  EXPECT_THAT(subjects_that("fail"), UnorderedElementsAre(HasSubstr("atomic_max")));
  EXPECT_THAT(
      subjects_that("pass"),
      UnorderedElementsAre(HasSubstr("Adder"), HasSubstr("update_flags"), HasSubstr("fetch_min")));
  for (const char* text : {"signedness", "count_event", "broken.cu"})
    EXPECT_THAT(finished, Ends(1, text));
}

TEST_F(Scan, FindingNothingIsNoPass) {
  write_file(folder / "a.cuh",
             "__device__ int add(int* cell, int value) { return *cell += value; }");
  EXPECT_EQ(scan({"."}).exit_code, 3);
  EXPECT_THAT(scan({"missing"}), Ends(2, "missing"));
}

TEST_F(Scan, ABaselinePassesFailsOnAChangeAndKeepsEdits) {
  write_tree();
  const Words writing{"include", "--arch", "sm_86", "--write", "atomics.toml"};
  scan(writing);
  write_file(folder / "atomics.toml", "# reviewed\n" + read_file(folder / "atomics.toml"));
  const std::string edited = read_file(folder / "atomics.toml");
  const Words checking{"check", "atomics.toml", "--arch", "sm_86", "--cases", "100"};
  EXPECT_THAT(run(checking), Ends(0, "PASS"));
  scan(writing);
  EXPECT_EQ(read_file(folder / "atomics.toml"), edited);

  write_file(folder / "include/lib/config.h", "typedef long long Wide;");
  EXPECT_THAT(run(checking), Ends(1, "expected but not found"));
}

TEST_F(Scan, ABaselineFailsOnANewKindOfFault) {
  const auto write_max = [&](const std::string& start) {
    write_file(folder / "a.cuh", "__device__ int atomic_max(int* cell, int value) {" + start +
                                     "return atomicMax((unsigned*)cell, value); }");
  };
  write_max("");
  scan({".", "--arch", "sm_86", "--write", "atomics.toml"});
  const Words checking{"check", "atomics.toml", "--cases", "100"};
  EXPECT_THAT(run(checking), Ends(0, "PASS"));
  write_max("if (value == 77) __trap();");
  EXPECT_THAT(run(checking), Ends(1, "trap"));
}

TEST_F(Scan, TakesLibcuxxAtomicsAndRespectsConditionsInNames) {
  write_file(folder / "a.cuh", R"(#include <cuda/atomic>
using Count = cuda::atomic<int, cuda::thread_scope_device>;
__device__ int raise(Count& count, int value) { return count.fetch_add(value); }
__device__ int lower(cuda::atomic_ref<int, cuda::thread_scope_device> count, int value) { return count.fetch_sub(value); }
__device__ void racy(Count* count, int value) { count->store(count->fetch_add(0) + value); }
__device__ void atomic_or_bit(unsigned* word, unsigned bit) { atomicOr(word, 1U << bit % 32); }
__device__ void atomicAddIfFinite(float* sum, float value) { if (isfinite(value)) atomicAdd(sum, value); })");
  const Finished finished = scan({".", "--arch", "sm_86"});
  EXPECT_THAT(subjects_that("pass"), UnorderedElementsAre("raise<int>", "lower<int>"));
  EXPECT_THAT(subjects_that("fail"), UnorderedElementsAre("racy<int>"));
  EXPECT_THAT(finished, Ends(1, "2 places not checked"));
}

TEST_F(Scan, AHeaderBorrowsTheIncludesOfAFileThatDoesNotCompile) {
  write_file(folder / "types.h", "typedef int Cell;");
  write_file(folder / "a.cuh",
             "__device__ Cell add(Cell* cell, Cell by) { return atomicAdd(cell, by); }");
  write_file(folder / "a.cu", "#include <absent.h>\n#include \"types.h\"\n#include \"a.cuh\"\n");
  scan({".", "--arch", "sm_86"});
  EXPECT_THAT(subjects_that("pass"), UnorderedElementsAre("add<int>"));
}

TEST_F(Scan, AReproducerNeedsOnlyNvcc) {
  ASSERT_EQ(check(racy_add).exit_code, 1);
  const fs::path saved = *fs::directory_iterator(folder / "atomcheck-cases");
  ASSERT_THAT(run({"reproduce", saved, "--output", "race.cu"}), Ends(0, "nvcc"));
  EXPECT_THAT(run_process({ATOMCHECK_NVCC, "-ccbin", ATOMCHECK_CCBIN, "-arch=sm_86", "-c", "-o",
                           temporary.path() / "race.o", folder / "race.cu"}),
              Ends(0, ""));
  EXPECT_THAT(run({"reproduce", saved, "--output", "add.cuh"}), Ends(2, "no reproducer"));
}

TEST_F(Scan, FindsEverySubjectOfPyTorchsManifestAndFaultsOnlyInBf16) {
  const fs::path include = ATOMCHECK_PACKAGES "/include";
  if (!fs::exists(include / "ATen")) GTEST_SKIP() << "PyTorch's headers are not in " << include;
  EXPECT_EQ(scan({include / "ATen/cuda/Atomic.cuh", "--arch", "sm_86", "--write", "found.toml"})
                .exit_code,
            1);
  EXPECT_THAT(subjects_that("fail"),
              testing::AllOf(testing::SizeIs(3), testing::Each(HasSubstr("BFloat16"))));

  setenv("TORCH_INCLUDE", include.c_str(), 1);
  const std::vector<Subject> found = manifest::read_manifest(folder / "found.toml");
  for (const Subject& listed :
       manifest::read_manifest(ATOMCHECK_SOURCE_DIR "/manifests/pytorch.toml")) {
    if (listed.header.filename() != "Atomic.cuh") continue;
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Subject& it) {
      return it.call == listed.call && it.semantics.format == listed.semantics.format &&
             it.semantics.op == listed.semantics.op;
    })) << listed.name;
  }
}

TEST_F(Scan, FindsCuPysDoubleMinAndMax) {
  std::error_code absent;
  for (const fs::directory_entry& python :
       fs::directory_iterator(ATOMCHECK_PACKAGES "/lib", absent)) {
    const fs::path header = python.path() / "site-packages/cupy/_core/include/cupy/atomics.cuh";
    if (!fs::exists(header, absent)) continue;
    EXPECT_EQ(scan({header, "--arch", "sm_86"}).exit_code, 1);
    EXPECT_THAT(subjects_that("fail"),
                UnorderedElementsAre("atomicMin<double>", "atomicMax<double>"));
    return;
  }
  GTEST_SKIP() << "CuPy's headers are not in " ATOMCHECK_PACKAGES;
}

}  // namespace
}  // namespace atomcheck::cli
