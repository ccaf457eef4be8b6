// fuzz and merge, as a fleet runs them: shards, signals, shared folders and full disks.

#include <csignal>

#include "cli/tests/program.h"

namespace atomcheck::cli {
namespace {

class Nightly : public Program {
 protected:
  Words fuzzing(std::string_view header, const Words& more) const {
    write_file(folder / "add.cuh", header);
    return Words{"fuzz", "add.cuh", "--function", "add",     "--type", "int",    "--op",
                 "add",  "--arch",  "sm_86",      "--space", "global", "--seed", "5"} +
           more;
  }

  Finished fuzz_shard(std::string_view header, const std::string& shard,
                      const std::string& report) {
    return run(fuzzing(header, {"--time", "1s", "--shard", shard, "--json", report}));
  }

  bool has_json_in(const std::string& name) const {
    std::error_code absent;
    return std::ranges::any_of(fs::directory_iterator(folder / name, absent),
                               [](const fs::path& file) { return file.extension() == ".json"; });
  }

  // The GPU workers that run in our folder.
  std::size_t workers() const {
    std::error_code gone;
    return std::ranges::count_if(fs::directory_iterator("/proc"), [&](const fs::path& process) {
      return fs::read_symlink(process / "exe", gone).filename() == "atomcheck-gpu-worker" &&
             fs::equivalent(process / "cwd", folder, gone);
    });
  }
};

TEST_F(Nightly, ShardsMergeToAPassOnlyIfAllAreThere) {
  EXPECT_THAT(fuzz_shard(right_add, "1/2", "1.json"), Ends(0, "PTX edge"));
  EXPECT_THAT(fuzz_shard(right_add, "2/2", "2.json"), Ends(0, "PASS"));
  EXPECT_THAT(run({"replay", "atomcheck-corpus"}), Ends(0, "PASS"));

  EXPECT_THAT(run({"merge", "1.json", "2.json", "./2.json", "--json", "all.json"}),
              Ends(0, "1 pass"));
  const auto cases = [&](const std::string& name) {
    return json(name)["results"][0]["cases"].get<int>();
  };
  EXPECT_EQ(cases("all.json"), cases("1.json") + cases("2.json"));

  fs::copy(folder / "1.json", folder / "again.json");
  EXPECT_THAT(run({"merge", "1.json", "again.json", "--json", "half.json", "--junit", "half.xml"}),
              Ends(3, "shard 2/2 is missing"));
  EXPECT_THAT(read_file(folder / "half.xml"), HasSubstr(R"(errors="1")"));
  EXPECT_THAT(run({"merge", "half.json"}), Ends(3, "shard 2/2 is missing"));
  EXPECT_THAT(run({"merge", "half.json", "2.json"}), Ends(0, "PASS"));

  nlohmann::json other_target = json("1.json");
  other_target["shards"][0]["archs"] = {"sm_61"};
  write_file(folder / "sm_61.json", other_target.dump());
  EXPECT_THAT(run({"merge", "all.json", "sm_61.json"}), Ends(3, "shard 2/2 is missing"));
  run(fuzzing(right_add,
              {"--name", "other", "--time", "1s", "--shard", "1/2", "--json", "other.json"}));
  EXPECT_THAT(run({"merge", "all.json", "other.json"}), Ends(3, "shard 2/2 is missing"));

  write_file(folder / "empty.json", R"({"format": 1, "verdict": "inconclusive", "results": []})");
  write_file(folder / "torn.json", read_file(folder / "1.json").substr(0, 200));
  nlohmann::json unexplained = json("1.json");
  unexplained["verdict"] = "fail";
  write_file(folder / "unexplained.json", unexplained.dump());
  EXPECT_THAT(run({"merge", "all.json", "empty.json"}), Ends(3, "empty.json holds no results"));
  for (const std::string name : {"torn.json", "absent.json", "unexplained.json"}) {
    EXPECT_THAT(run({"merge", "all.json", name}), Ends(2, name));
  }
}

TEST_F(Nightly, ASubjectThatNoRunTookUpIsMissing) {
  write_file(folder / "add.cuh", right_add);
  write_file(folder / "m.toml", R"(
    defaults = { header = "add.cuh", function = "add", type = "int", op = "add" }
    subject = [{ name = "anywhere" }, { name = "late", arch = "sm_86" }])");
  for (const std::string arch : {"sm_61", "sm_86"}) {
    EXPECT_THAT(run({"check", "m.toml", "--cases", "10", "--arch", arch, "--json", arch + ".json"}),
                Ends(0, "PASS"));
  }
  EXPECT_THAT(run({"merge", "sm_61.json", "--json", "part.json"}),
              Ends(3, "late ran on no target"));
  EXPECT_THAT(run({"merge", "part.json", "sm_86.json"}), Ends(0, "3 pass"));
}

TEST_F(Nightly, AMergedFailureReplaysInAnotherCheckoutWithOnlyTheReportsCarriedOver) {
  EXPECT_THAT(fuzz_shard(racy_add, "1/2", "../1.json"), Ends(1, "found lost-update in add<int>"));
  EXPECT_THAT(fuzz_shard(racy_add, "2/2", "../2.json"), Ends(1, "FAIL"));
  EXPECT_THAT(run({"merge", "../1.json", "../2.json"}),
              Ends(1, "replay atomcheck-corpus/failures/"));
  fs::remove_all(folder);

  folder = temporary.path() / "merger";
  EXPECT_THAT(run({"merge", "../1.json", "../2.json", "--json", "all.json", "--html", "page.html"}),
              Ends(1, "1 fail"));
  const nlohmann::json findings = json("all.json")["results"][0]["findings"];
  ASSERT_EQ(findings.size(), 2) << "lost-update and not-linearizable, once each";
  const std::string file = findings[0]["case"];
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr(ATOMCHECK_PROGRAM " replay " + file));
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("*cell = old + value"));

  fs::rename(folder, temporary.path() / "laptop");
  folder = temporary.path() / "laptop";
  write_file(folder / "add.cuh", racy_add);
  EXPECT_THAT(run({"replay", file}), Ends(1, "lost-update"));
}

TEST_F(Nightly, AHeaderAboveTheRunsFolderMovesAlongToo) {
  write_file(temporary.path() / "runner/src/add.cuh", racy_add);
  folder = temporary.path() / "runner/build";
  run({"check", "../src/add.cuh", "--function", "add", "--type", "int", "--op", "add", "--arch",
       "sm_86", "--space", "global", "--cases", "10", "--json", "r.json"});
  fs::remove_all(folder / "atomcheck-cases");
  fs::rename(temporary.path() / "runner", temporary.path() / "laptop");
  folder = temporary.path() / "laptop/build";
  EXPECT_THAT(run({"merge", "r.json", "--prebuilt", "bundle"}),
              Ends(1, "replay --prebuilt bundle atomcheck-cases/"));
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(1, "lost-update"));
}

TEST_F(Nightly, SubjectsOfOneNameInTwoFilesAreToldApart) {
  for (const std::string name : {"a", "b"}) {
    write_file(folder / name / "add.cuh",
               "//: function = 'add'\n//: type = 'int'\n//: op = 'add'\n");
  }
  EXPECT_THAT(run({"list", "a/add.cuh", "b/add.cuh"}), Ends(0, "add in b/add.cuh"));
}

TEST_F(Nightly, ASignalStillWritesTheReportsAndIsNoPass) {
  prefix = {"env", "--default-signal=HUP"};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    fs::remove_all(folder);
    const auto child = start(fuzzing(
        right_add, {"--time", "1h", "--json", "r.json", "--junit", "r.xml", "--html", "r.html"}));
    ASSERT_TRUE(comes_true([&] { return has_json_in("atomcheck-corpus/kept"); }));
    kill(child->pid(), signal);
    EXPECT_EQ(child->wait(), 3);
    EXPECT_EQ(json("r.json")["results"][0]["verdict"], "pass");
    for (const char* name : {"r.json", "r.xml", "r.html"}) {
      EXPECT_THAT(read_file(folder / name), HasSubstr("was interrupted")) << name;
    }
  }
}

TEST_F(Nightly, AfterAKillTheCorpusReplaysAndTheNextRunGoesOn) {
  write_file(folder / "r.json", R"({"format": 1, "verdict": "pass", "results": []})");
  const auto child = start(fuzzing(racy_add, {"--time", "1h", "--json", "r.json"}));
  ASSERT_TRUE(comes_true([&] {
    return has_json_in("atomcheck-corpus/failures") && json("r.json")["verdict"] == "fail";
  }));
  kill(child->pid(), SIGKILL);
  child->wait();
  const Finished merged = run({"merge", "r.json"});
  for (const char* text : {"was killed", "lost-update"}) EXPECT_THAT(merged, Ends(1, text));

  const fs::path draft = folder / "atomcheck-corpus/failures/half.json.1-1.part";
  write_file(draft, "{");
  EXPECT_THAT(run({"replay", "atomcheck-corpus"}), Ends(1, "lost-update"));
  EXPECT_THAT(fuzz_shard(right_add, "1/1", "r.json"), Ends(0, "PASS"));
  EXPECT_FALSE(fs::exists(draft));
  EXPECT_THAT(run({"replay", "atomcheck-corpus"}), Ends(0, "PASS"));
}

TEST_F(Nightly, AKillLeavesNoWorkerBehind) {
  prefix = {"LD_LIBRARY_PATH=" FAKE_DRIVER_DIR};
  const auto child = start(fuzzing(right_add, {"--time", "1h"}));
  ASSERT_TRUE(comes_true([&] { return workers() == 2; })) << "one for each of the driver's GPUs";
  kill(child->pid(), SIGKILL);
  EXPECT_TRUE(comes_true([&] { return workers() == 0; }));
}

TEST_F(Nightly, SeveralProcessesShareACorpus) {
  std::vector<std::unique_ptr<Child>> children;
  for (const std::string index : {"1", "2", "3"}) {
    children.push_back(start(
        fuzzing(racy_add, {"--time", "2s", "--shard", index + "/3", "--json", index + ".json"})));
  }
  for (const auto& child : children) EXPECT_EQ(child->wait(), 1);
  EXPECT_THAT(run({"merge", "1.json", "2.json", "3.json"}), testing::Not(Ends(1, "error")));
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder / "atomcheck-corpus/failures")), 2);
  const Finished replayed = run({"replay", "atomcheck-corpus"});
  EXPECT_THAT(replayed, Ends(1, "3 fail"));
  EXPECT_THAT(replayed.output, testing::Not(HasSubstr("error")));
}

// A limit on the size of files makes writes fail midway, as a full disk does.
TEST_F(Nightly, ACorpusThatCannotGrowEndsTheRunWithAnErrorAndLeavesNoPart) {
  Words compiling = fuzzing(right_add, {"--prebuilt", "bundle"});
  compiling[0] = "compile";
  std::erase(compiling, "--seed");
  std::erase(compiling, "5");
  ASSERT_THAT(run(compiling), Ends(0, "PASS"));

  prefix = {"env", "--ignore-signal=XFSZ", "prlimit", "--fsize=8000"};
  EXPECT_THAT(run(fuzzing(right_add, {"--time", "1h", "--prebuilt", "bundle", "--json", "r.json"})),
              Ends(2, "cannot write atomcheck-corpus/kept/"));
  EXPECT_TRUE(fs::is_empty(folder / "atomcheck-corpus/kept"));
  EXPECT_EQ(json("r.json")["verdict"], "error");
}

TEST_F(Nightly, AReportThatCannotBeWrittenKeepsTheOthersFromPassing) {
  EXPECT_THAT(check(right_add, {"--json", "r.json", "--html", "/dev/full"}),
              Ends(2, "free some disk space"));
  EXPECT_EQ(json("r.json")["verdict"], "error");
}

TEST_F(Nightly, ARehearsalThatRunsNothingDoesNotPassOnAnEarlierOnesReport) {
  const std::string found = "<testcase classname=\"planted race\">\n<failure >\n";
  write_file(folder / "nightly.xml", found + found);
  EXPECT_EQ(run_process({ATOMCHECK_SOURCE_DIR "/fleet/rehearse.sh", "false", folder}).exit_code, 1);
}

TEST_F(Nightly, BadUsageIsRefusedBeforeTheNightBegins) {
  for (const std::string time : {"0", "-1h", "h", "8x", "1h30", "nan", "400d", ""}) {
    EXPECT_THAT(run(fuzzing(right_add, {"--time", time})), Ends(2, "--time")) << time;
  }
  for (const std::string shard : {"0/2", "3/2", "1", "1/2/3", "1/5000"}) {
    EXPECT_THAT(run(fuzzing(right_add, {"--time", "1h", "--shard", shard})), Ends(2, "--shard"))
        << shard;
  }
  EXPECT_THAT(run(fuzzing(right_add, {"--time", "1h", "--corpus", "add.cuh"})),
              Ends(2, "--corpus"));
  EXPECT_THAT(run(fuzzing(right_add, {"--time", "1h", "--html", "add.cuh/page.html"})),
              Ends(2, "cannot write"));
}

TEST_F(Nightly, OneThatWasAskedForAGpuAndGotNoneIsRed) {
  for (const std::string option : {"--engine=gpu", "--engine=both", "--device=0"}) {
    EXPECT_THAT(run(fuzzing(right_add, {"--time", "1h30m", option, "--json", "r.json"})),
                Ends(2, "needs a GPU"));
    EXPECT_THAT(run({"merge", "r.json"}), Ends(2, "r.json: --engine"));
  }
}

}  // namespace
}  // namespace atomcheck::cli
