// Each saved case in fuzz_corpora/ still opens, and still shows its fault.

#include <algorithm>

#include "codec/case_file.h"
#include "inputs.h"
#include "replay/replay.h"
#include "results/verdict.h"

namespace atomcheck::properties {
namespace {

TEST(Corpus, EveryCaseReplaysRed) {
  const std::vector<std::filesystem::path> folders{root() / "fuzz_corpora"};
  const Report report = replay::replay(folders, {}, options_for(engine::Engines::sim));
  SCOPED_TRACE(text_of(report));
  EXPECT_EQ(report.errors, std::vector<std::string>());
  ASSERT_FALSE(report.results.empty());
  for (const Result& result : report.results) {
    ASSERT_EQ(result.verdict, Verdict::fail) << result.subject;
    const Kind saved = codec::read_case(result.findings.at(0).case_file).violation.kind;
    EXPECT_TRUE(results::kinds_of(result).contains(saved)) << result.findings[0].case_file;
  }
}

}  // namespace
}  // namespace atomcheck::properties
