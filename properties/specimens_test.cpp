// Every specimen gets exactly the verdict that stands at its top.

#include <gmock/gmock.h>

#include <algorithm>

#include "check/check.h"
#include "inputs.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

using engine::Engines;
using testing::HasSubstr;

// What hardware lets pass in silence, or shows only by chance.
KindSet hidden_on_hardware(const Result& result) {
  const auto uses = [&](std::string_view modifier) {
    return std::ranges::any_of(result.tested, [&](const TestedInstruction& tested) {
      return tested.instruction.find(modifier) != std::string::npos;
    });
  };
  const KindSet hidden{Kind::needs_padding, Kind::stale_read, Kind::block_size, Kind::launch_shape};
  const bool is_lock = uses(".cas") && uses(".exch");  // whose races come from a missing fence
  const bool needs_a_stale_load = result.subject == "cas_skipped_on_plain_load";
  if (!uses(".cta") && !is_lock && !needs_a_stale_load) return hidden;
  return hidden | KindSet{Kind::lost_update, Kind::not_linearizable};
}

void expect_verdicts(const std::string& name, const pipeline::Options& options) {
  const std::vector<Subject> subjects = specimen(name);
  const Report report = check::check(subjects, options);
  SCOPED_TRACE(text_of(report));
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  for (const Result& result : report.results) {
    const KindSet expected = expectation_of(subject_of(result, subjects), result.arch).kinds;
    KindSet found = results::kinds_of(result);
    // Where an update can be lost, it is down to chance whether the total ever survives that.
    if (expected.contains(Kind::lost_update) && !expected.contains(Kind::not_linearizable)) {
      found.erase(Kind::not_linearizable);
    }
    if (result.engine == Engine::sim) {
      EXPECT_EQ(names_in(found), names_in(expected));
      continue;
    }
    EXPECT_THAT(names_in(found), testing::IsSubsetOf(names_in(expected)));
    EXPECT_THAT(names_in(found | hidden_on_hardware(result)),
                testing::IsSupersetOf(names_in(expected)));
  }
}

class Specimens : public testing::TestWithParam<std::string> {};

TEST_P(Specimens, GetTheirVerdicts) {
  expect_verdicts(GetParam(), options_for(Engines::sim));
}

class StressSpecimens : public testing::TestWithParam<std::string> {};

TEST_P(StressSpecimens, OnTheSimulator) {
  pipeline::Options options = options_for(Engines::sim);
  options.seed = 2;
  options.cases = 60'000;
  options.history_calls = 1 << 14;
  expect_verdicts(GetParam(), options);
}

class StressSpecimensOnGpu : public OnGpu, public testing::WithParamInterface<std::string> {};

TEST_P(StressSpecimensOnGpu, GetTheirVerdicts) {
  pipeline::Options options = options_for(Engines::gpu);
  options.cases = 30'000;
  for (const Arch& arch : {Arch{61}, Arch{86}}) {
    if (can_run(arch)) options.archs.push_back(arch);
  }
  expect_verdicts(GetParam(), options);
}

INSTANTIATE_TEST_SUITE_P(, Specimens, testing::ValuesIn(specimen_names()), name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, StressSpecimens, testing::ValuesIn(specimen_names()),
                         name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, StressSpecimensOnGpu, testing::ValuesIn(specimen_names()),
                         name_from_parameter);

Result first_result(const std::string& name) {
  pipeline::Options options = options_for(Engines::sim);
  options.archs = {Arch{61}};
  return check::check(specimen(name), options).results.at(0);
}

TEST(ClassicFaults, TheHalfAddShrinksToOneCallOfOneThread) {
  const Finding finding = first_result("half_add_as_integer").findings.at(0);
  const Case smallest{.initial = {0, 0}, .calls = {{.operand = 0x3c00}}};
  EXPECT_EQ(finding.example->input, smallest);
  EXPECT_EQ(finding.example->violation.observed, 0x0001);
  EXPECT_THAT(finding.likely_cause, HasSubstr("used as an integer"));
}

// On these seeds a long rising history crosses zero only after its first hundred calls.
TEST(ClassicFaults, AWrongCallLateInAHistoryIsNoRace) {
  const std::vector<Subject> subjects = specimen("long_max_as_unsigned");
  pipeline::Options options = options_for(engine::Engines::sim);
  options.archs = {Arch{86}};
  options.cases = 100;
  for (const std::uint64_t seed : {11, 34, 38}) {
    options.seed = seed;
    EXPECT_EQ(names_in(results::kinds_of(check::check(subjects, options).results.at(0))),
              names_in({Kind::wrong_value}));
  }
}

TEST(ClassicFaults, CompileErrorsNameTheirCause) {
  EXPECT_THAT(first_result("half_max_16_bit_cas").reason, HasSubstr("sm_70"));
  EXPECT_THAT(first_result("half_operators_under_pytorch").reason,
              HasSubstr("__CUDA_NO_HALF_OPERATORS__"));
}

}  // namespace
}  // namespace atomcheck::properties
