// The prover on compiled code: the library, every specimen, and PyTorch.

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"
#include "manifest/subject_spec.h"
#include "model/names.h"
#include "pipeline/targets.h"
#include "probe/inspection.h"
#include "prove/proof_cache.h"
#include "prove/prove.h"
#include "ptx/module.h"
#include "replay/replay.h"
#include "results/verdict.h"
#include "support/files.h"
#include "symbolic/prove.h"

namespace atomcheck::properties {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Report proof_of(const std::vector<Subject>& subjects, const std::vector<Arch>& archs = {}) {
  pipeline::Options options = options_for(engine::Engines::sim);
  options.archs = archs;
  return prove::prove_all(subjects, options);
}

std::vector<Subject> proof_specimen(const std::string& name) {
  return manifest::read_annotated_header(root() / "properties/proof_specimens" / (name + ".cuh"));
}

std::vector<std::string> obligations_that_are(ProofStatus status, const Result& result) {
  std::vector<std::string> names;
  for (const ObligationResult& each : result.obligations) {
    if (each.status == status) names.emplace_back(name_of(each.obligation));
  }
  return names;
}

bool is_proved(const Result& result) {
  const std::size_t proved = obligations_that_are(ProofStatus::proved, result).size();
  return proved == result.obligations.size() && proved >= every<Obligation>().size() - 1;
}

std::vector<Subject> library_subjects_from(const std::string& prefix) {
  std::vector<Subject> subjects = manifest::read_manifest(root() / "atomics/atomics.toml");
  std::erase_if(subjects, [&](const Subject& each) { return !each.name.starts_with(prefix); });
  return subjects;
}

void expect_all_proved(const std::vector<Subject>& subjects, const Arch& arch, unsigned lanes = 0) {
  pipeline::Options options = options_for(engine::Engines::sim);
  options.archs = {arch};
  options.strictness.strict = true;
  options.lanes = lanes;
  const Report report = prove::prove_all(subjects, options);
  ASSERT_THAT(report.results, testing::Not(IsEmpty()));
  for (const Result& result : report.results) {
    EXPECT_TRUE(is_proved(result) && result.verdict == Verdict::pass)
        << text_of({.results = {result}});
  }
}

// Every so many, from a start that differs between targets.
std::vector<Subject> sample_of(std::vector<Subject> subjects, std::size_t step, std::size_t start) {
  std::erase_if(subjects, [&](const Subject&) { return start++ % step != 0; });
  return subjects;
}

class ProofOfLibrary : public testing::TestWithParam<unsigned> {};
class ExhaustiveProofOfLibrary : public ProofOfLibrary {};

TEST_P(ProofOfLibrary, CoversASampleOfTheThreadLevel) {
  expect_all_proved(sample_of(library_subjects_from("thread "), 17, GetParam()), Arch{GetParam()});
}

TEST_P(ProofOfLibrary, CoversASampleOfTheWarpLevel) {
  std::vector<Subject> subjects = library_subjects_from("warp ");
  // Four lanes take longest on cells that share a word, or are updated in parts.
  std::erase_if(subjects, [](const Subject& it) {
    return bytes_of(it.semantics.format) < 4 || bytes_of(it.semantics.format) > 8 ||
           it.semantics.format == Format::f32x2;
  });
  expect_all_proved(sample_of(subjects, 29, GetParam()), Arch{GetParam()}, 4);
  for (const char* name :
       {"warp fetch_mul<int8_t>", "warp reduce_add<__half>", "warp fetch_add<float2>"})
    expect_all_proved(library_subjects_from(name), Arch{GetParam()}, 2);
}

TEST_P(ExhaustiveProofOfLibrary, CoversEveryThreadLevelFunction) {
  expect_all_proved(library_subjects_from("thread "), Arch{GetParam()});
}

TEST_P(ExhaustiveProofOfLibrary, CoversEveryWarpLevelFunction) {
  expect_all_proved(library_subjects_from("warp "), Arch{GetParam()}, 4);
}

std::string target_name(const testing::TestParamInfo<unsigned>& target) {
  return name_of(Arch{target.param});
}

INSTANTIATE_TEST_SUITE_P(, ProofOfLibrary, testing::Values(61U, 86U, 90U), target_name);
INSTANTIATE_TEST_SUITE_P(, ExhaustiveProofOfLibrary, testing::Values(61U, 86U, 90U), target_name);

// The command refutes most wrong code by simulation, so this goes to the prover alone.
std::vector<symbolic::Proof> arguments_for(const std::vector<Subject>& subjects,
                                           unsigned lanes = 0) {
  const pipeline::Options options = options_for(engine::Engines::sim);
  std::vector<probe::Request> requests;
  requests.reserve(subjects.size());
  for (const Subject& it : subjects)
    requests.push_back({it, it.archs.empty() ? Arch{86} : it.archs.front()});
  const auto probes = pipeline::make_compiler(options).compile(requests, probe::Purpose::proof);
  std::vector<symbolic::Proof> proofs(probes.size());
  parallel_for(probes.size(), options.jobs, [&](std::size_t index) {
    const probe::Kernel& kernel = probes[index].single_calls.at(0);
    proofs[index] = symbolic::prove(ptx::Module(kernel.ptx).lower(kernel.entry),
                                    {kernel.space, probe::semantics_of(probes[index], kernel),
                                     prove::sees_array(subjects[index])},
                                    {.lanes = lanes});
  });
  return proofs;
}

// Each file holds right atomics of one shape, and twins that are wrong in one way each.
class ProofOfShape : public testing::TestWithParam<std::string> {
 protected:
  static std::vector<Subject> named(std::string_view start, bool wanted) {
    std::vector<Subject> subjects = proof_specimen(GetParam());
    std::erase_if(subjects,
                  [&](const Subject& it) { return it.name.starts_with(start) != wanted; });
    return subjects;
  }

  static unsigned lanes() {
    const std::set<std::string> of_some_lanes{"group_loops", "group_orders", "merged_operands",
                                              "some_lanes"};
    return of_some_lanes.contains(GetParam()) ? 3 : 0;
  }
};

TEST_P(ProofOfShape, ProvesTheRightOnes) {
  std::vector<Subject> subjects = named("wrong", false);
  std::erase_if(subjects, [](const Subject& it) {
    return it.name.starts_with("open") || it.name.starts_with("slow");
  });
  pipeline::Options options = options_for(engine::Engines::sim);
  options.lanes = lanes();
  const Report report = prove::prove_all(subjects, options);
  ASSERT_THAT(report.results, testing::Not(IsEmpty()));
  for (const Result& result : report.results) {
    EXPECT_TRUE(is_proved(result)) << text_of({.results = {result}});
    EXPECT_EQ(result.proof_limit.ends_with("up to 3 lanes"), lanes() != 0) << result.subject;
  }
}

TEST_P(ProofOfShape, ProvesNoWrongTwin) {
  const std::vector<Subject> twins = named("wrong", true);
  const std::vector<symbolic::Proof> proofs = arguments_for(twins, lanes());
  ASSERT_THAT(proofs, testing::Not(IsEmpty()));
  for (std::size_t index = 0; index < twins.size(); ++index) {
    EXPECT_FALSE(proofs[index].is_complete()) << twins[index].name;
  }
}

TEST(ExhaustiveProofOfShape, SettlesTheSlowOnes) {
  const Subject right =
      subject_of({.subject = "slow: add by halves in loops"}, proof_specimen("arithmetic"));
  const Subject wrong =
      subject_of({.subject = "slow and wrong: the leader gives up"}, proof_specimen("full_warps"));
  const std::vector<symbolic::Proof> proofs = arguments_for({right, wrong});
  EXPECT_TRUE(proofs[0].is_complete());
  EXPECT_FALSE(proofs[1].is_complete());
}

INSTANTIATE_TEST_SUITE_P(, ProofOfShape,
                         testing::Values("arithmetic", "full_warps", "group_loops", "group_orders",
                                         "locks", "merged_operands", "pauses", "retry_loops",
                                         "some_lanes"),
                         name_from_parameter);

TEST(ProofOutsideTheShape, TheWarpLevelIsExploredUpToAStatedBound) {
  const Report report = proof_of(library_subjects_from("warp fetch_mul<float>"), {Arch{86}});
  SCOPED_TRACE(text_of(report));
  EXPECT_EQ(verdict_of(report), Verdict::inconclusive);
  EXPECT_THAT(report.results.at(0).reason, HasSubstr("other threads of its warp"));
  EXPECT_THAT(report.results.at(0).reason, HasSubstr("races of up to"));
}

// These are right, but change their cell more than once, or vote on whether to go on trying a lock.
bool is_outside_the_shape(const std::string& subject) {
  const std::set<std::string> names{"exchange_add_staged", "exchange_add_void",
                                    "lock_released_after_loop twin",
                                    "lock_released_without_fence twin"};
  return names.contains(subject);
}

void expect_settled(const std::vector<Subject>& subjects) {
  const Report report = proof_of(subjects);
  ASSERT_THAT(report.results, testing::Not(IsEmpty()));
  for (const Result& result : report.results) {
    SCOPED_TRACE(text_of({.results = {result}}));
    const Expectation expected = expectation_of(subject_of(result, subjects), result.arch);
    if (expected.compile_error) {
      EXPECT_EQ(result.verdict, Verdict::pass);
    } else if ((expected.kinds | all_caveats) != all_caveats) {
      EXPECT_EQ(result.verdict, Verdict::pass);
      EXPECT_THAT(obligations_that_are(ProofStatus::refuted, result), testing::Not(IsEmpty()));
    } else if (!is_outside_the_shape(result.subject)) {
      EXPECT_TRUE(is_proved(result));
      EXPECT_EQ(names_in(results::kinds_of(result)), names_in(expected.kinds));
    } else {
      EXPECT_EQ(result.verdict, Verdict::inconclusive);
      EXPECT_THAT(result.reason, HasSubstr("schedule"));
    }
  }
}

class ProofOfSpecimens : public testing::TestWithParam<std::string> {};

TEST_P(ProofOfSpecimens, AgreesWithTheirVerdicts) {
  expect_settled(specimen(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(, ProofOfSpecimens, testing::ValuesIn(specimen_names()),
                         name_from_parameter);

TEST(ProofOfShapes, AnUnrolledLoopWithPermutes) {
  expect_settled(proof_specimen("byte_max_by_permute"));
}

TEST(ProofOfShapes, ADebugBuild) {
  expect_settled(proof_specimen("short_mul_through_a_union"));
}

class ProofObligation : public testing::TestWithParam<std::string> {};

TEST_P(ProofObligation, IsBrokenAloneByItsSpecimen) {
  const std::vector<Subject> subjects = proof_specimen("only_" + GetParam());
  EXPECT_EQ(verdict_of(proof_of(subjects, {Arch{86}})), Verdict::pass);

  Result argued;
  const std::vector<symbolic::Proof> proofs = arguments_for(subjects);
  for (const symbolic::Conclusion& conclusion : proofs.at(0).conclusions)
    argued.obligations.push_back(conclusion.result);
  std::string obligation = GetParam();
  std::ranges::replace(obligation, '_', '-');
  EXPECT_THAT(obligations_that_are(ProofStatus::refuted, argued), ElementsAre(obligation));
  EXPECT_THAT(obligations_that_are(ProofStatus::open, argued), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, ProofObligation,
                         testing::Values("atomicity", "value", "return", "neighbours",
                                         "bounds_and_alignment", "progress"),
                         name_from_parameter);

TEST(ProofBeyondTesting, FindsTheOneBadOperandAndSavesACaseThatReplays) {
  std::vector<Subject> subjects = proof_specimen("add_wrong_for_one_operand");
  subjects.at(0).expect.reset();
  pipeline::Options options = options_for(engine::Engines::sim);
  options.archs = {Arch{61}};
  EXPECT_EQ(verdict_of(check::check(subjects, options)), Verdict::pass);

  const TemporaryDirectory folder;
  options.save_directory = folder.path();
  const Report report = prove::prove_all(subjects, options);
  ASSERT_EQ(verdict_of(report), Verdict::fail) << text_of(report);
  const Finding& finding = report.results.at(0).findings.at(0);
  EXPECT_EQ(finding.kind, Kind::wrong_value);
  EXPECT_EQ(verdict_of(replay::replay(std::vector{finding.case_file}, {}, options)), Verdict::fail);
}

TEST(ProofVerdicts, NothingIsProvedThatHoldsOnlyOnTheSimulatorsMachine) {
  const Report report = proof_of(proof_specimen("wrong_beyond_the_simulator"), {Arch{86}});
  ASSERT_EQ(report.results.size(), 5);
  for (const Result& result : report.results) {
    EXPECT_THAT(result.verdict, testing::AnyOf(Verdict::fail, Verdict::inconclusive))
        << result.subject;
  }
}

TEST(ProofVerdicts, AnAllowedFaultIsStillNoProof) {
  std::vector<Subject> subjects = proof_specimen("only_progress");
  subjects.at(0).expect.reset();
  subjects.at(0).allow = {Kind::hang};
  EXPECT_EQ(verdict_of(proof_of(subjects, {Arch{86}})), Verdict::inconclusive);
}

TEST(ProofVerdicts, ADeniedCaveatFailsWithACase) {
  std::vector<Subject> subjects = specimen("add_guessing_zero");
  subjects.at(0).expect.reset();
  subjects.at(0).deny = {Kind::zero_sign};
  const Report report = proof_of(subjects, {Arch{86}});
  ASSERT_EQ(verdict_of(report), Verdict::fail) << text_of(report);
  EXPECT_TRUE(report.results.at(0).findings.at(0).example);
}

TEST(ProofOfPyTorch, ItsHalfAddIsProvedUnedited) {
  const std::filesystem::path include = ATOMCHECK_PACKAGES "/include";
  if (!std::filesystem::exists(include / "ATen")) {
    GTEST_SKIP() << "PyTorch's headers are not in " << include;
  }
  const Report report =
      proof_of(manifest::resolve({.header = "ATen/cuda/Atomic.cuh",
                                  .function = "gpuAtomicAdd",
                                  .types = {"at::Half"},
                                  .ops = {"add"},
                                  .flags = {"-I", include, "--expt-relaxed-constexpr"},
                                  .archs = {"sm_61", "sm_86"}},
                                 root()));
  SCOPED_TRACE(text_of(report));
  ASSERT_EQ(verdict_of(report), Verdict::pass);
  EXPECT_TRUE(std::ranges::all_of(report.results, is_proved));
  EXPECT_THAT(names_in(results::kinds_of(report.results.at(0))), ElementsAre("needs-padding"));
  EXPECT_THAT(report.results.at(1).findings, IsEmpty());
}

}  // namespace
}  // namespace atomcheck::properties
