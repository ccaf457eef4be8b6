// PyTorch's own header, unedited, from its package.

#include <gmock/gmock.h>

#include "check/check.h"
#include "inputs.h"
#include "manifest/subject_spec.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

TEST(PyTorch, ItsHalfAddPassesOnPascalButNeedsPadding) {
  const std::filesystem::path include = ATOMCHECK_PACKAGES "/include";
  if (!std::filesystem::exists(include / "ATen"))
    GTEST_SKIP() << "PyTorch's headers are not in " << include;
  const std::vector<Subject> subjects =
      manifest::resolve({.header = "ATen/cuda/Atomic.cuh",
                         .function = "gpuAtomicAdd",
                         .types = {"at::Half"},
                         .ops = {"add"},
                         .flags = {"-I", include, "--expt-relaxed-constexpr"},
                         .archs = {"sm_61"}},
                        root());
  const Report report = check::check(subjects, options_for(engine::Engines::sim));
  SCOPED_TRACE(text_of(report));
  ASSERT_EQ(verdict_of(report), Verdict::pass);
  EXPECT_THAT(names_in(results::kinds_of(report.results[0])),
              testing::ElementsAre("needs-padding"));
  EXPECT_THAT(report.results[0].tested.at(0).source, testing::HasSubstr("Atomic.cuh:"));
}

}  // namespace
}  // namespace atomcheck::properties
