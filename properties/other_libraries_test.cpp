// Other projects' atomics, unedited, get the verdicts that stand in manifests/.

#include <gmock/gmock.h>

#include <cstdlib>

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

using engine::Engines;

// A bundle has no such headers, and needs none.
std::vector<Subject> subjects_of_library(const std::string& name) {
  const std::filesystem::path packages = ATOMCHECK_PACKAGES;
  std::filesystem::path cupy = packages;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(packages / "lib", absent)) {
    const std::filesystem::path folder = entry.path() / "site-packages/cupy/_core/include";
    if (std::filesystem::exists(folder, absent)) cupy = folder;
  }
  setenv("TORCH_INCLUDE", (packages / "include").c_str(), 0);
  setenv("CUPY_INCLUDE", cupy.c_str(), 0);
  return manifest::read_manifest(root() / "manifests" / (name + ".toml"));
}

void expect_manifest_verdicts(const std::vector<Subject>& subjects, Engines engines,
                              std::optional<std::uint64_t> cases = {}) {
  pipeline::Options options = options_for(engines);
  options.cases = cases;
  if (engines == Engines::gpu) options.history_calls = 1 << 14;
  const Report report = check::check(subjects, options);
  ASSERT_FALSE(report.results.empty());
  for (const Result& result : report.results) {
    SCOPED_TRACE(text_of({.results = {result}}));
    EXPECT_EQ(result.verdict, Verdict::pass);
    KindSet expected = expectation_of(subject_of(result, subjects), result.arch).kinds;
    KindSet found = results::kinds_of(result);
    if (engines == Engines::gpu) {
      // Hardware does not fault on a word that crosses an allocation's edge.
      expected.erase(Kind::needs_padding);
      found.erase(Kind::needs_padding);
    }
    EXPECT_EQ(names_in(found), names_in(expected));
  }
}

class StressOtherLibraries : public testing::TestWithParam<std::string> {
 protected:
  // Such flags bring other instructions and other caveats, but no fault comes or goes.
  static void expect_same_faults_with(const std::string& flag) {
    pipeline::Options options = options_for(Engines::sim);
    if (!options.compiler.prebuilt.empty()) GTEST_SKIP() << "a bundle has no probes for " << flag;
    options.cases = 500;
    std::vector<Subject> subjects = subjects_of_library(GetParam());
    for (Subject& subject : subjects) subject.flags.push_back(flag);
    const Report report = check::check(subjects, options);
    ASSERT_FALSE(report.results.empty());
    for (const Result& result : report.results) {
      EXPECT_EQ(result.verdict, Verdict::pass) << text_of({.results = {result}});
    }
  }
};

TEST_P(StressOtherLibraries, OnTheSimulator) {
  expect_manifest_verdicts(subjects_of_library(GetParam()), Engines::sim);
}

TEST_P(StressOtherLibraries, InADebugBuild) {
  expect_same_faults_with("-G");
}

TEST_P(StressOtherLibraries, WithFastMath) {
  expect_same_faults_with("--use_fast_math");
}

class StressOtherLibrariesOnGpu : public OnGpu, public testing::WithParamInterface<std::string> {};

TEST_P(StressOtherLibrariesOnGpu, GetTheirVerdicts) {
  std::vector<Subject> subjects = subjects_of_library(GetParam());
  for (Subject& subject : subjects) {
    if (subject.archs.empty()) subject.archs = {Arch{61}, Arch{86}};
    std::erase_if(subject.archs, [&](const Arch& arch) { return !can_run(arch); });
  }
  std::erase_if(subjects, [](const Subject& subject) { return subject.archs.empty(); });
  expect_manifest_verdicts(subjects, Engines::gpu, 2'000);
}

auto other_libraries() {
  return testing::Values("pytorch", "cupy", "libcudacxx", "vendor");
}

INSTANTIATE_TEST_SUITE_P(, StressOtherLibraries, other_libraries(), name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, StressOtherLibrariesOnGpu, other_libraries(), name_from_parameter);

}  // namespace
}  // namespace atomcheck::properties
