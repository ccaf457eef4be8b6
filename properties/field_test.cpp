// Faults from public bug reports: each is found on any seed and gets the right cause, and its
// correct twin is never flagged.

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "check/check.h"
#include "inputs.h"
#include "model/names.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

struct FieldFault {
  Kind kind;
  std::string cause;
};

const std::map<std::string, FieldFault>& field_faults() {
  static const std::map<std::string, FieldFault> faults{
      {"block_scope_add", {Kind::lost_update, "has block scope"}},
      {"bool_add_as_integer", {Kind::wrong_value, "Bools are added as integers"}},
      {"byte_add_returning_lane_zero", {Kind::wrong_return, "the lowest lane"}},
      {"double_max_through_float", {Kind::wrong_value, "goes through float"}},
      {"fallback_storing_nothing", {Kind::wrong_value, "for sm_61 stores nothing"}},
      {"float_max_as_unsigned", {Kind::wrong_value, "negative floats sort the other way"}},
      {"float_max_by_integers", {Kind::wrong_value, "-0 has its sign bit set"}},
      {"half_add_as_packed_add", {Kind::neighbour_canonicalised, "a packed add"}},
      {"half_mul_returning_early", {Kind::wrong_value, "returns early"}},
      {"lock_released_after_loop", {Kind::hang, "Release the lock inside the loop"}},
      {"lock_released_without_fence", {Kind::lost_update, "does not release"}},
      {"max_trusting_plain_load", {Kind::stale_read, "trusts a plain load"}},
      {"min_returning_new_value", {Kind::wrong_return, "returns the new value"}},
      {"plain_read_and_write", {Kind::lost_update, "a plain read and write"}},
      {"retry_without_reload", {Kind::hang, "never takes up the value"}},
      {"sign_extended_lane", {Kind::neighbour_changed, "sign-extended"}}};
  return faults;
}

std::vector<std::string> field_fault_names() {
  std::vector<std::string> names;
  for (const auto& [name, fault] : field_faults()) names.push_back(name);
  return names;
}

void expect_cause(const Result& result, const Subject& subject, const FieldFault& fault) {
  const auto finding = std::ranges::find(result.findings, fault.kind, &Finding::kind);
  ASSERT_NE(finding, result.findings.end());
  EXPECT_THAT(finding->likely_cause, testing::HasSubstr(fault.cause));
  EXPECT_THAT(finding->likely_cause,
              testing::HasSubstr("atomcheck::fetch_" + std::string(name_of(subject.semantics.op))));
  EXPECT_LE(finding->example->input.calls.size(), 3U);
}

// Every one of these faults shows on sm_61.
void expect_fault_and_clean_twin(const std::string& name, pipeline::Options options) {
  options.archs = {Arch{61}};
  const std::vector<Subject> subjects = specimen(name);
  const Report report = check::check(subjects, options);
  SCOPED_TRACE(text_of(report));
  ASSERT_GE(report.results.size(), 2U);
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  for (const Result& result : report.results) {
    const Subject& subject = subject_of(result, subjects);
    if (subject.name.ends_with(" twin")) {
      EXPECT_EQ(names_in(results::kinds_of(result)),
                names_in(expectation_of(subject, result.arch).kinds));
    } else {
      expect_cause(result, subject, field_faults().at(name));
    }
  }
}

class FieldFaults : public testing::TestWithParam<std::string> {};

TEST_P(FieldFaults, GetTheirCause) {
  pipeline::Options options = options_for(engine::Engines::sim);
  options.cases = 200;
  expect_fault_and_clean_twin(GetParam(), options);
}

class StressFieldFaults : public testing::TestWithParam<std::string> {};

TEST_P(StressFieldFaults, OnTwentySeeds) {
  pipeline::Options options = options_for(engine::Engines::sim);
  for (options.seed = 1; options.seed <= 20; ++options.seed) {
    expect_fault_and_clean_twin(GetParam(), options);
  }
}

INSTANTIATE_TEST_SUITE_P(, FieldFaults, testing::ValuesIn(field_fault_names()),
                         name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, StressFieldFaults, testing::ValuesIn(field_fault_names()),
                         name_from_parameter);

}  // namespace
}  // namespace atomcheck::properties
