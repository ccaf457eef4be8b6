// What the first release wrote still opens, whole, and runs.

#include "cli/tests/program.h"
#include "codec/case_file.h"
#include "codec/report_file.h"

namespace atomcheck::cli {
namespace {

class FirstRelease : public Program {
 protected:
  FirstRelease() {
    fs::copy(ATOMCHECK_SOURCE_DIR "/harness/cli/tests/first_release", folder,
             fs::copy_options::recursive);
  }

  // Today's writer may add keys, but must give back every value that it read.
  static void expect_nothing_lost(const nlohmann::json& old, const nlohmann::json& rewritten) {
    const nlohmann::json before = old.flatten();
    const nlohmann::json after = rewritten.flatten();
    for (const auto& [path, value] : before.items()) {
      ASSERT_TRUE(after.contains(path)) << path;
      ASSERT_EQ(after[path], value) << path;
    }
  }

  Words verdicts_in(const std::string& name) const {
    const nlohmann::json report = json(name);
    Words verdicts;
    for (const nlohmann::json& result : report["results"]) {
      verdicts.push_back(result["subject"].dump() + result["arch"].dump() +
                         result["verdict"].dump());
    }
    return verdicts;
  }
};

TEST_F(FirstRelease, ItsReportsOpenWholeAndMerge) {
  for (const std::string name : {"report.json", "shard.json"}) {
    const std::string rewritten = codec::report_json(codec::read_report(folder / name));
    expect_nothing_lost(json(name), nlohmann::json::parse(rewritten));
  }
  EXPECT_THAT(
      run({"merge", "report.json", "shard.json", "--json", "all.json", "--html", "all.html"}),
      Ends(1, "lost-update"));
  EXPECT_EQ(verdicts_in("all.json"), verdicts_in("report.json"));
}

TEST_F(FirstRelease, ItsCasesOpenWhole) {
  std::vector<fs::path> files = codec::case_files_under(folder / "corpus");
  std::ranges::copy(codec::case_files_under(folder / "cases"), std::back_inserter(files));
  ASSERT_EQ(files.size(), 7U);
  for (const fs::path& file : files) {
    const nlohmann::json old = json(file);
    if (codec::is_collection(file)) {
      codec::write_collection(file, codec::read_collection(file));
    } else {
      codec::write_case(file, codec::read_case(file));
    }
    expect_nothing_lost(old, json(file));
  }
}

TEST_F(FirstRelease, ItsProbesGiveTheSameVerdictsWithOrWithoutTheHeader) {
  const Words checking{"check", "atomics.toml", "--prebuilt", "prebuilt", "--cases",
                       "20",    "--seed",       "1",          "--json",   "today.json"};
  EXPECT_THAT(run(checking), Ends(1, "wrong-value"));
  EXPECT_EQ(verdicts_in("today.json"), verdicts_in("report.json"));
}

TEST_F(FirstRelease, ItsCorpusReplaysAndIsFuzzedOn) {
  EXPECT_THAT(run({"replay", "corpus/kept", "--prebuilt", "prebuilt"}), Ends(0, "PASS"));
  EXPECT_THAT(run({"replay", "cases", "--prebuilt", "prebuilt"}), Ends(1, "wrong-value"));
  EXPECT_THAT(run({"replay", "corpus/failures"}), Ends(1, "lost-update"));
  EXPECT_THAT(run({"fuzz", "atomics.toml", "--prebuilt", "prebuilt", "--only", "right_add",
                   "--arch", "sm_86", "--time", "2s", "--corpus", "corpus"}),
              Ends(0, "PASS"));
}

}  // namespace
}  // namespace atomcheck::cli
