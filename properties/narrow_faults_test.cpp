// The special cases find these faults, so the number of random ones does not matter.

#include <gmock/gmock.h>

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"
#include "replay/replay.h"
#include "results/verdict.h"
#include "support/files.h"

namespace atomcheck::properties {
namespace {

std::vector<Subject> narrow_faults() {
  return manifest::read_annotated_header(root() / "properties/narrow_faults.cuh");
}

TEST(NarrowFaults, AreFoundOnTheSmallestBudget) {
  const std::vector<Subject> subjects = narrow_faults();
  pipeline::Options options = options_for(engine::Engines::sim);
  options.cases = 1;
  for (options.seed = 1; options.seed <= 2; ++options.seed) {
    const Report report = check::check(subjects, options);
    ASSERT_EQ(report.results.size(), subjects.size());
    for (const Result& result : report.results) {
      SCOPED_TRACE(text_of({.results = {result}}));
      EXPECT_EQ(result.verdict, Verdict::pass);
      const Expectation expected = expectation_of(subject_of(result, subjects), result.arch);
      // They all take threadIdx.x for the thread's place in its block.
      KindSet found = results::kinds_of(result);
      found.erase(Kind::launch_shape);
      EXPECT_EQ(found.empty(), expected.kinds.empty());
    }
  }
}

TEST(NarrowFaults, ABlockSizeThatIsDeniedFailsAndReplays) {
  const std::vector<Subject> subjects = narrow_faults();
  Subject subject = subject_of({.subject = "tree sum"}, subjects);
  subject.expect.reset();
  const TemporaryDirectory cases;
  pipeline::Options options = options_for(engine::Engines::sim);
  options.cases = 1;
  options.strictness.strict = true;
  options.save_directory = cases.path();
  const Report report = check::check({&subject, 1}, options);
  ASSERT_EQ(verdict_of(report), Verdict::fail);
  EXPECT_THAT(report.results[0].findings.at(0).message,
              testing::HasSubstr("fails in blocks of 31, 33, 48, 96"));

  const Report again = replay::replay({&cases.path(), 1}, {}, options_for(engine::Engines::sim));
  EXPECT_EQ(verdict_of(again), Verdict::fail);
  EXPECT_THAT(names_in(results::kinds_of(again.results.at(0))), testing::Contains("block-size"));
}

}  // namespace
}  // namespace atomcheck::properties
