// The program as users run it: exit codes, messages and files.

#include "cli/tests/program.h"

namespace atomcheck::cli {
namespace {

TEST_F(Program, ARaceIsSavedReplaysRedAndTurnsGreenOnceFixed) {
  const Finished first = check(racy_add, {"--json", "first.json"});
  EXPECT_THAT(first, Ends(1, "lost-update"));
  EXPECT_THAT(first.output, HasSubstr("atomcheck replay atomcheck-cases/"));
  EXPECT_THAT(first.output, HasSubstr("the GPU is left out"));

  const nlohmann::json report = json("first.json");
  EXPECT_EQ(report["format"], 1);
  EXPECT_EQ(report["verdict"], "fail");
  for (const char* key :
       {"subject", "arch", "engine", "device", "verdict", "cases", "operations"}) {
    EXPECT_TRUE(report["results"][0].contains(key)) << key;
  }
  const nlohmann::json finding = report["results"][0]["findings"][0];
  EXPECT_EQ(finding["severity"], "fault");
  EXPECT_THAT(run({"replay", finding["case"]}), Ends(1, "lost-update"));

  check(racy_add, {"--json", "second.json", "--jobs", "1"});
  EXPECT_EQ(json("second.json"), report) << "the same seed gives the same report";

  write_file(folder / "add.cuh", right_add);
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(0, "PASS"));

  const std::string whole = read_file(folder / finding["case"].get<std::string>());
  write_file(folder / "atomcheck-cases/torn.json", whole.substr(0, whole.size() / 2));
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(2, "torn.json"));
}

TEST_F(Program, APassPrintsItsClassesAndFailsOnAFullDisk) {
  EXPECT_THAT(check(right_add), Ends(0, "hot-cell="));
  EXPECT_FALSE(fs::exists(folder / "atomcheck-cases"));
  EXPECT_THAT(check(right_add, {"--json", "/dev/full"}), Ends(2, "free some disk space"));
}

TEST_F(Program, AFaultOutranksACaseThatCannotBeSaved) {
  EXPECT_THAT(check(racy_add, {"--save", "add.cuh/cases"}), Ends(1, "cannot write"));
}

TEST_F(Program, AnInstructionThatTheSimulatorLacksIsInconclusive) {
  const Finished finished = check(
      "__device__ int add(int* cell, int value) {\n"
      "  asm volatile(\"pmevent 3;\");\n"
      "  return atomicAdd(cell, value);\n"
      "}\n");
  EXPECT_THAT(finished, Ends(3, "pmevent"));
  EXPECT_THAT(finished.output, HasSubstr("add.cuh:2"));
}

TEST_F(Program, ACompileErrorIsAnErrorInTheJsonToo) {
  EXPECT_THAT(check("__device__ int add(int*, int) { return nonsense; }\n", {"--json", "out.json"}),
              Ends(2, "nonsense"));
  EXPECT_EQ(json("out.json")["verdict"], "error");
}

TEST_F(Program, BadUsageNamesTheCause) {
  write_file(folder / "a.cuh", right_add);
  write_file(folder / "typo.toml", "[[subject]]\nfuncton = \"add\"\n");
  const auto check_with = [&](const std::string& header, const std::string& type,
                              const std::string& op) {
    return run({"check", header, "--function", "add", "--type", type, "--op", op});
  };
  EXPECT_THAT(check_with("missing.cuh", "int", "add"), Ends(2, "missing.cuh"));
  EXPECT_THAT(check_with("a.cuh", "Fixed", "add"), Ends(2, "\"Fixed\" is undefined"));
  EXPECT_THAT(check_with("a.cuh", "int", "plus"), Ends(2, "unknown op 'plus'"));
  EXPECT_THAT(run({"check", "typo.toml"}), Ends(2, "typo.toml:2"));
  EXPECT_THAT(run({"check", "typo.toml", "--op", "add"}), Ends(2, "--op"));
  EXPECT_THAT(run({"check", "a.cuh"}), Ends(2, "--function"));
  EXPECT_THAT(run({"check", "a.cuh", "--cases", "0"}), Ends(2, "--cases"));
  EXPECT_THAT(run({"check", "a.cuh", "--seed", "-1"}), Ends(2, "--seed"));
  EXPECT_THAT(run({"check", "a.cuh", "--deny", "padding"}), Ends(2, "needs-padding"));
  EXPECT_THAT(run({"check", "a.cuh", "--arch", "native"}), Ends(2, "needs a GPU"));
  EXPECT_THAT(check(right_add, {"--engine", "gpu"}), Ends(2, "--engine sim"));
  EXPECT_THAT(check(right_add, {"--json", "r", "--html", "./r"}), Ends(2, "two reports"));
  EXPECT_THAT(run({"replay", "nowhere.json"}), Ends(2, "nowhere.json"));
  EXPECT_THAT(run({}), Ends(2, "a command is missing"));
  EXPECT_THAT(run({"check", "--help"}), Ends(0, "--function"));
}

TEST_F(Program, HavingRunNothingIsNoPass) {
  fs::create_directories(folder / "empty");
  EXPECT_THAT(run({"replay", "empty"}), Ends(3, "no case files"));
  EXPECT_THAT(check(right_add, {"--only", "other*"}), Ends(3, "no subject matches"));
  EXPECT_THAT(check(right_add, {"--only", "add", "--only", "typo"}), Ends(2, "--only typo"));
}

TEST_F(Program, AManifestIsListedCompiledAndCheckedWithNoCompiler) {
  write_file(folder / "add.cuh", right_add);
  write_file(folder / "Atomics.TOML",
             "\xef\xbb\xbf[defaults]\r\nheader = \"add.cuh\"\r\narch = \"sm_86\"\r\n"
             "[[subject]]\r\nfunction = \"add\"\r\ntype = \"int\"\r\nop = [\"add\", \"sub\"]\r\n"
             "name = \"as {op}\"\r\n");
  EXPECT_THAT(run({"list", "Atomics.TOML"}), Ends(0, "as sub"));
  EXPECT_THAT(run({"compile", "Atomics.TOML", "--prebuilt", "bundle"}), Ends(0, "add.cuh:1"));

  const auto check_prebuilt = [&](const std::string& only) {
    return run({"check", "Atomics.TOML", "--prebuilt", "bundle", "--nvcc", "/nowhere", "--cases",
                "50", "--only", only});
  };
  EXPECT_THAT(check_prebuilt("*add"), Ends(0, "PASS"));
  EXPECT_THAT(check_prebuilt("sub"), Ends(1, "wrong-value"));
}

TEST_F(Program, TargetsAmongTheFlagsHoldForAManifestToo) {
  write_file(folder / "add.cuh", std::string("#if __CUDA_ARCH__ == 750\n") + racy_add.data() +
                                     "#else\n" + right_add.data() + "#endif\n");
  write_file(folder / "m.toml",
             "[[subject]]\nheader = 'add.cuh'\nfunction = 'add'\ntype = 'int'\nop = 'add'\n");
  const Words checking{"check", "m.toml", "--cases", "10"};
  EXPECT_THAT(run(checking + Words{"--", "-arch=sm_75"}), Ends(1, "sm_75"));
  EXPECT_THAT(run(checking + Words{"--arch", "sm_86", "--", "-arch=sm_75"}), Ends(0, "sm_86"));
  EXPECT_THAT(run({"list", "m.toml", "--targets", "--", "-gencode", "arch=compute_75,code=sm_75"}),
              Ends(0, "add   sm_75  add("));
}

TEST_F(Program, AReplayTakesMoreFlags) {
  write_file(folder / "here/racy.h", racy_add);
  ASSERT_THAT(check("#include <racy.h>\n", {"--", "-I", "here"}), Ends(1, "lost-update"));
  fs::rename(folder / "here", folder / "there");
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(2, "racy.h"));
  EXPECT_THAT(run({"replay", "atomcheck-cases", "--", "-I", "there"}), Ends(1, "lost-update"));
}

TEST_F(Program, AReplayFollowsLinksToFoldersOnceAndNamesABrokenOne) {
  check(racy_add);
  fs::create_directory(folder / "linked");
  fs::create_directory_symlink("../atomcheck-cases", folder / "linked/cases");
  fs::create_directory_symlink(".", folder / "linked/loop");
  EXPECT_THAT(run({"replay", "linked"}), Ends(1, "FAIL: 2 fail"));
  fs::remove_all(folder / "atomcheck-cases");
  EXPECT_THAT(run({"replay", "linked"}), Ends(2, "linked/cases"));
}

TEST_F(Program, AnExhaustiveCheckFindsTheOneWrongPair) {
  write_file(folder / "add.cuh", R"(
__device__ unsigned char add(unsigned char* cell, unsigned char value) {
  unsigned* word = (unsigned*)((size_t)cell & ~3ULL);
  unsigned shift = 8 * ((size_t)cell & 3), old = *word, assumed;
  do {
    assumed = old;
    unsigned lane = assumed >> shift & 255, sum = (lane + value) & 255;
    if (((shift << 16 | lane << 8 | value) * 2654435761U) == 0x10539dU * 2654435761U) sum ^= 1;
    old = atomicCAS(word, assumed, (assumed & ~(255U << shift)) | sum << shift);
  } while (old != assumed);
  return old >> shift;
})");
  const auto check_as = [&](const std::string& type, const std::string& option) {
    return run({"check", "add.cuh", "--function", "add", "--type", type, "--op", "add", "--arch",
                "sm_86", "--space", "global", "--cases", "10", "--seed", "1", option});
  };
  EXPECT_THAT(check_as("uint8_t", "--engine=sim"), Ends(0, "PASS"));
  EXPECT_THAT(check_as("uint8_t", "--exhaustive"), Ends(1, "83 (0x53) add 157 (0x9d)"));
  EXPECT_THAT(check_as("short", "--exhaustive"), Ends(2, "needs a GPU"));
  EXPECT_THAT(check_as("int", "--exhaustive"), Ends(2, "8- and 16-bit"));
}

TEST_F(Program, OnlyTheCodeItselfMeetsAnExpectedCompileError) {
  write_file(
      folder / "add.cuh",
      "//: function = \"add\"\n//: type = \"int\"\n//: op = \"add\"\n//: expect = \"error\"\n"
      "__device__ int add(int*, int) { return nonsense; }\n");
  for (const std::string command : {"check", "prove", "compile"}) {
    EXPECT_THAT(run({command, "add.cuh", "--arch", "sm_86"}), Ends(0, "as expected"));
    EXPECT_THAT(run({command, "add.cuh", "--arch", "sm_86", "--", "--mistyped"}),
                Ends(2, "mistyped"));
    EXPECT_THAT(run({command, "add.cuh", "--arch", "sm_30"}), Ends(2, "cannot target"));
  }
}

TEST_F(Program, TorchSuppliesTheIncludePathAndTheDefinesOfThePythonOnThePath) {
  write_file(folder / "site/torch/__init__.py", "raise SystemExit('it must not be imported')\n");
  write_file(folder / "site/torch/include/from_torch.h", std::string(racy_add));
  constexpr std::string_view header =
      "#ifdef __CUDA_NO_HALF_OPERATORS__\n#include <from_torch.h>\n#endif\n";
  prefix = {"PYTHONPATH=site"};
  EXPECT_THAT(check(header, {"--torch"}), Ends(1, "atomcheck replay --torch atomcheck-cases/"));

  fs::rename(folder / "site", folder / "elsewhere");
  prefix = {"PYTHONPATH=elsewhere"};
  EXPECT_THAT(run({"replay", "atomcheck-cases"}), Ends(2, "from_torch.h"));
  EXPECT_THAT(run({"replay", "atomcheck-cases", "--torch"}), Ends(1, "lost-update"));

  fs::remove_all(folder / "elsewhere/torch/include");
  EXPECT_THAT(check(header, {"--torch"}), Ends(2, "--torch needs PyTorch"));

  // As conda-forge lays it out.
  write_file(folder / "elsewhere/sitecustomize.py", "import sys\nsys.prefix = 'conda'\n");
  write_file(folder / "conda/include/ATen/Atomic.cuh", racy_add);
  EXPECT_THAT(check("#include <ATen/Atomic.cuh>\n", {"--torch"}), Ends(1, "lost-update"));
}

TEST_F(Program, ThePageMarksTheLineThatFaulted) {
  check(
      "__device__ int add(int* cell, int value) {\n"
      "  value += *(volatile int*)((char*)cell + 1);\n"
      "  return atomicAdd(cell, value);\n"
      "}\n",
      {"--html", "page.html"});
  EXPECT_THAT(read_file(folder / "page.html"), HasSubstr("<mark>    2    value += "));
}

TEST_F(Program, ASubjectIsChosenByItsWholeName) {
  EXPECT_THAT(check(right_add, {"--subject", "add<int>"}), Ends(0, "PASS"));
  EXPECT_THAT(check(right_add, {"--subject", "add"}), Ends(2, "no subject is named add"));
}

TEST_F(Program, DoctorTriesTheToolchain) {
  EXPECT_THAT(run({"doctor", "--arch", "sm_86"}), Ends(0, "compiler: nvcc"));
  EXPECT_THAT(run({"doctor", "--nvcc", "/nowhere/nvcc"}), Ends(2, "/nowhere/nvcc"));
}

}  // namespace
}  // namespace atomcheck::cli
