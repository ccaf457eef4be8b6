// What a run prints, and in which formats.

#include "cli/tests/program.h"

namespace atomcheck::cli {
namespace {

using Output = Program;

std::size_t count_in(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

TEST_F(Output, ASeedGivesTheSameReportOnAnyNumberOfThreads) {
  for (const std::string jobs : {"1", "5"}) {
    EXPECT_EQ(check(racy_add, {"--jobs", jobs, "--json", jobs + ".json"}).exit_code, 1);
  }
  EXPECT_EQ(json("1.json"), json("5.json"));
}

TEST_F(Output, JsonGoesToStandardOutputAlone) {
  prefix = {"sh", "-c", "\"$@\" 2>/dev/null", "sh"};
  EXPECT_EQ(nlohmann::json::parse(check(right_add, {"--json", "-"}).output)["verdict"], "pass");
}

TEST_F(Output, OneCompileErrorIsShownOnceAndWithoutControlCharacters) {
  write_file(folder / "bad.cuh", "#error \"once \x1b[2J\"\n");
  const Finished finished = run({"check", "bad.cuh", "--function", "add", "--type",
                                 "int,unsigned,float", "--op", "add,max", "--arch", "sm_86"});
  EXPECT_THAT(finished, Ends(2, "6 subjects"));
  EXPECT_EQ(count_in(finished.output, "does not compile"), 1U) << finished.output;
  EXPECT_EQ(count_in(finished.output, "\x1b"), 0U);
}

TEST_F(Output, MergeListsPassesOnlyWhenAsked) {
  check(right_add, {"--json", "r.json"});
  EXPECT_EQ(count_in(run({"merge", "r.json"}).output, "add<int>"), 0U);
  EXPECT_EQ(count_in(run({"merge", "r.json", "--verbose"}).output, "add<int>"), 1U);
}

TEST_F(Output, SarifPutsAFindingOnItsLine) {
  check("\n\n" + std::string(racy_add), {"--sarif", "r.sarif"});
  const nlohmann::json finding = json("r.sarif")["runs"][0]["results"][0];
  const nlohmann::json place = finding["locations"][0]["physicalLocation"];
  EXPECT_EQ(finding["ruleId"], "lost-update");
  EXPECT_EQ(place["artifactLocation"]["uri"], "add.cuh");
  EXPECT_EQ(place["region"]["startLine"], 3);
}

TEST_F(Output, TheLibraryThatCausesAdviseIsFoundWithNoFlag) {
  EXPECT_THAT(
      check(
          "#include <atomcheck/atomics.cuh>\n"
          "__device__ int add(int* cell, int value) { return atomcheck::fetch_add(cell, value); }",
          {"--", "-lto", "--dlink-time-opt", "-Xcompiler", "-Wl,-rpath,/lib"}),
      Ends(0, "PASS"));
}

}  // namespace
}  // namespace atomcheck::cli
