// Right atomics beside their wrong twins: orders, scenarios, uses of a call, and kinds of cell.

#include <gmock/gmock.h>

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"
#include "prove/prove.h"
#include "replay/replay.h"
#include "support/files.h"

namespace atomcheck::properties {
namespace {

using engine::Engines;
using testing::HasSubstr;

std::vector<Subject> pairs_in(const std::string& file) {
  return manifest::read_annotated_header(root() / "properties/pairs" / (file + ".cuh"));
}

bool is_right(const Subject& subject) {
  return (subject.expect->kinds | all_caveats) == all_caveats;
}

Subject one_of(const std::string& file, const std::string& name) {
  Subject subject = subject_of({.subject = name}, pairs_in(file));
  subject.expect.reset();
  return subject;
}

const std::map<std::string, std::string> causes{
    {"no release", "release"},
    {"a lock with no acquire", "does not acquire"},
    {"a lock with a time-out", "stops waiting for the lock"},
    {"a lock that block 255 takes with 0", "the value that means free"},
    {"device scope for the system", "lacks system scope"},
    {"last block with no fence", "does not release"},
    {"a slot that is given back with no fence", "may overtake the load"},
    {"a test and then an exchange", "reads the cell and then exchanges it"},
    {"an asm that may be deleted", "nvcc deletes the atomic"},
    {"a 16-bit index", "is cut to 16 bits"},
    {"a maximum from FLT_MIN", "FLT_MIN"},
    {"a 64-bit max by halves", "2 parts"},
    {"a signed enum taken as unsigned", "signedness"}};

class Pairs : public testing::TestWithParam<std::string> {};
class ProofOfPairs : public Pairs {};

TEST_P(Pairs, GetTheirVerdictsAndCauses) {
  pipeline::Options options = options_for(Engines::sim);
  options.cases = 500;
  const Report report = check::check(pairs_in(GetParam()), options);
  ASSERT_FALSE(report.results.empty());
  for (const Result& result : report.results) {
    SCOPED_TRACE(text_of({.results = {result}}));
    EXPECT_EQ(result.verdict, Verdict::pass);
    if (!causes.contains(result.subject)) continue;
    EXPECT_THAT(result.findings,
                testing::Contains(
                    testing::Field(&Finding::likely_cause, HasSubstr(causes.at(result.subject)))));
  }
}

TEST_P(ProofOfPairs, PassesNoWrongTwin) {
  std::vector<Subject> subjects = pairs_in(GetParam());
  std::erase_if(subjects, is_right);
  for (Subject& subject : subjects) subject.expect.reset();
  const Report report = prove::prove_all(subjects, options_for(Engines::sim));
  ASSERT_FALSE(report.results.empty());
  for (const Result& result : report.results) {
    EXPECT_THAT(result.verdict, testing::AnyOf(Verdict::fail, Verdict::inconclusive))
        << text_of({.results = {result}});
  }
}

class StressPairsOnGpu : public OnGpu, public testing::WithParamInterface<std::string> {};

TEST_P(StressPairsOnGpu, GetTheirVerdicts) {
  std::vector<Subject> subjects = pairs_in(GetParam());
  std::erase_if(subjects, [&](const Subject& subject) { return !can_run(subject.archs.at(0)); });
  pipeline::Options options = options_for(Engines::both);
  options.cases = 2'000;
  options.history_calls = 1 << 12;
  const Report report = check::check(subjects, options);
  EXPECT_EQ(std::ranges::count(report.results, Engine::gpu, &Result::engine), subjects.size());
  for (const Result& result : report.results) {
    EXPECT_EQ(result.verdict, Verdict::pass) << text_of({.results = {result}});
  }
}

auto pair_files() {
  return testing::Values("cells", "nan_payload", "orders", "scenarios", "uses");
}

INSTANTIATE_TEST_SUITE_P(, Pairs, pair_files(), name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, ProofOfPairs, testing::Values("cells", "orders", "uses"),
                         name_from_parameter);
INSTANTIATE_TEST_SUITE_P(, StressPairsOnGpu, pair_files(), name_from_parameter);

TEST(SavedPairs, AScenarioAnOrderAndAStructReplay) {
  const TemporaryDirectory cases;
  pipeline::Options options = options_for(Engines::sim);
  options.cases = 200;
  options.save_directory = cases.path();
  const std::vector subjects{one_of("scenarios", "last block with no fence"),
                             one_of("orders", "no release"),
                             one_of("cells", "a struct with swapped members")};
  for (const Result& result : check::check(subjects, options).results) {
    ASSERT_EQ(result.verdict, Verdict::fail) << result.subject;
    const Report again =
        replay::replay(std::vector{result.findings.at(0).case_file}, {}, options_for(Engines::sim));
    EXPECT_EQ(verdict_of(again), Verdict::fail) << result.subject;
  }
}

TEST(References, OneThatTouchesMemoryOrDoesNotEndIsRefused) {
  for (const auto& [name, cause] : {std::pair("impure", "memory"), std::pair("endless", "end")}) {
    Subject subject = one_of("cells", "a saturating add");
    subject.reference = name;
    const Result result = check::check({&subject, 1}, options_for(Engines::sim)).results.at(0);
    EXPECT_EQ(result.verdict, Verdict::error);
    EXPECT_THAT(result.reason, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace atomcheck::properties
