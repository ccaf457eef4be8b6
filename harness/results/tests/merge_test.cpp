#include "results/merge.h"

#include <gmock/gmock.h>

#include "codec/report_file.h"
#include "support/files.h"
#include "support/tests/property.h"

namespace atomcheck::results {
namespace {

Result any_result() {
  Result result{.subject = any_of<std::string>({"add", "max"}),
                .arch = any_of<Arch>({{61}, {86}}),
                .device = "simulator",
                .verdict = any_of<Verdict>(
                    {Verdict::pass, Verdict::inconclusive, Verdict::error, Verdict::fail}),
                .cases = any_below(100),
                .coverage = {.contended = any_below(9), .largest_history = any_below(9)}};
  if (result.verdict == Verdict::fail)
    result.findings.push_back({any_of<Kind>({Kind::hang, Kind::trap})});
  if (result.verdict == Verdict::inconclusive || result.verdict == Verdict::error)
    result.reason = any_of<std::string>({"slow", "lost"});
  if (any_bool()) result.findings.push_back({Kind::zero_sign, Severity::caveat});
  return result;
}

Report any_shard(unsigned index) {
  return {
      .seed = 1, .results = any_list(3, any_result), .shards = {{index, 4, {Arch{86}}, "names"}}};
}

TEST(Merge, IsAssociative) {
  const TemporaryDirectory folder;
  const auto saved = [&](const char* name, const Report& report) {
    write_file(folder.path() / name, codec::report_json(report));
    return folder.path() / name;
  };
  const auto both = [&](const std::filesystem::path& left, const std::filesystem::path& right) {
    return merge(std::array{left, right}, folder.path());
  };
  EXPECT_TRUE(holds_for(200, [&] {
    const std::array parts{saved("a", any_shard(1)), saved("b", any_shard(2)),
                           saved("c", any_shard(3))};
    const Report left = both(saved("ab", both(parts[0], parts[1])), parts[2]);
    const Report right = both(parts[0], saved("bc", both(parts[1], parts[2])));
    RC_ASSERT(left.errors.empty());
    RC_ASSERT(codec::report_json(left) == codec::report_json(right));
  }));
}

}  // namespace
}  // namespace atomcheck::results
