// Histories of a million calls are run and decided, for a native atomic and for a retry loop.

#include "check/check.h"
#include "inputs.h"

namespace atomcheck::properties {
namespace {

constexpr std::uint32_t a_million = 1 << 20;

void expect_a_million_calls(engine::Engines engines, const Arch& arch) {
  pipeline::Options options = options_for(engines);
  options.archs = {arch};
  options.cases = 100;
  options.history_calls = a_million;
  const std::vector<Subject> subjects{specimen("sub_as_native_add").at(0),
                                      specimen("sub_cas").at(1)};
  const Report report = check::check(subjects, options);
  SCOPED_TRACE(text_of(report));
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  for (const Result& result : report.results) EXPECT_GE(result.coverage.largest_history, a_million);
}

TEST(StressHistories, AMillionCallsOnTheSimulator) {
  expect_a_million_calls(engine::Engines::sim, Arch{86});
}

class StressHistoriesOnGpu : public OnGpu {};

TEST_F(StressHistoriesOnGpu, AMillionCalls) {
  expect_a_million_calls(engine::Engines::gpu, Arch{61});
  if (can_run(Arch{86})) expect_a_million_calls(engine::Engines::gpu, Arch{86});
}

}  // namespace
}  // namespace atomcheck::properties
