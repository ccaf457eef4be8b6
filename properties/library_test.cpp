// atomics/ passes with no caveat but those that its manifest allows.

#include <algorithm>

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"
#include "model/names.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

using engine::Engines;

std::vector<Subject> library_subjects(const std::function<bool(const std::string&)>& wanted) {
  std::vector<Subject> subjects = manifest::read_manifest(root() / "atomics/atomics.toml");
  std::erase_if(subjects, [&](const Subject& subject) { return !wanted(subject.name); });
  return subjects;
}

void expect_clean(const std::vector<Subject>& subjects, pipeline::Options options) {
  options.strictness.strict = true;
  const Report report = check::check(subjects, options);
  ASSERT_FALSE(report.results.empty());
  for (const Result& result : report.results) {
    EXPECT_EQ(result.verdict, Verdict::pass) << text_of({.results = {result}});
    const Subject& subject = subject_of(result, subjects);
    const unsigned narrowest_atomic = result.arch.number >= 70 ? 2 : 4;
    if (bytes_of(subject.semantics.format) < narrowest_atomic ||
        subject.allow.contains(Kind::neighbour_canonicalised))
      continue;
    EXPECT_FALSE(results::kinds_of(result).contains(Kind::needs_padding))
        << text_of({.results = {result}});
  }
}

void expect_clean_level(const std::string& level, const Arch& arch, Engines engines) {
  pipeline::Options options = options_for(engines);
  options.archs = {arch};
  options.cases = level == "block" ? 200 : 2'000;
  if (engines == Engines::gpu) options.history_calls = 1 << 14;
  expect_clean(library_subjects([&](const std::string& name) { return name.starts_with(level); }),
               options);
}

TEST(Library, OneFunctionOfEachLevelPasses) {
  pipeline::Options options = options_for(Engines::sim);
  options.cases = 500;
  const std::vector<std::string> names{"thread fetch_max<__half>", "warp fetch_mul<uint8_t>",
                                       "block reduce_add<float>"};
  expect_clean(library_subjects(
                   [&](const std::string& name) { return std::ranges::count(names, name) > 0; }),
               options);
}

using LevelAndTarget = std::tuple<std::string, unsigned>;

class StressLibrary : public testing::TestWithParam<LevelAndTarget> {};

TEST_P(StressLibrary, OnTheSimulator) {
  expect_clean_level(std::get<0>(GetParam()), Arch{std::get<1>(GetParam())}, Engines::sim);
}

class StressLibraryOnGpu : public OnGpu, public testing::WithParamInterface<LevelAndTarget> {};

TEST_P(StressLibraryOnGpu, Passes) {
  const Arch arch{std::get<1>(GetParam())};
  if (!can_run(arch)) GTEST_SKIP() << "this GPU is older than " << name_of(arch);
  expect_clean_level(std::get<0>(GetParam()), arch, Engines::gpu);
}

auto levels_and_targets() {
  return testing::Combine(testing::Values("thread", "warp", "block"),
                          testing::Values(61U, 86U, 90U));
}

std::string level_and_target_name(const testing::TestParamInfo<LevelAndTarget>& info) {
  return std::get<0>(info.param) + "_" + name_of(Arch{std::get<1>(info.param)});
}

INSTANTIATE_TEST_SUITE_P(, StressLibrary, levels_and_targets(), level_and_target_name);
INSTANTIATE_TEST_SUITE_P(, StressLibraryOnGpu, levels_and_targets(), level_and_target_name);

}  // namespace
}  // namespace atomcheck::properties
