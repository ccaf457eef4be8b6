// The prover's 16-bit lemmas, on the hardware's own instructions.

#include "check/check.h"
#include "inputs.h"
#include "manifest/manifest_file.h"

namespace atomcheck::properties {
namespace {

class ExhaustiveLemmasOnGpu : public OnGpu {};

TEST_F(ExhaustiveLemmasOnGpu, EveryFormGivesTheOraclesResultOnAllPairs) {
  if (!can_run(Arch{90})) GTEST_SKIP() << "bf16 add and mul need sm_90";
  pipeline::Options options = options_for(engine::Engines::gpu);
  options.compiler.prebuilt.clear();
  options.cases = 10;
  options.history_calls = 0;
  options.exhaustive = true;
  options.strictness.strict = true;
  const Report report =
      check::check(manifest::read_annotated_header(root() / "properties/lemma_forms.cuh"), options);
  SCOPED_TRACE(text_of(report));
  EXPECT_EQ(verdict_of(report), Verdict::pass);
  for (const Result& result : report.results) EXPECT_GE(result.operations, std::uint64_t{1} << 33);
}

}  // namespace
}  // namespace atomcheck::properties
