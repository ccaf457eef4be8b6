// The program as users run it: exit codes, messages and files.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.h"
#include "support/process.h"

namespace atomcheck::cli {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr std::string_view racy_add =
    "__device__ int add(int* cell, int value) { int old = *cell; *cell = old + value; return old; "
    "}\n";
constexpr std::string_view right_add =
    "__device__ int add(int* cell, int value) { return atomicAdd(cell, value); }\n";

class Program : public testing::Test {
 protected:
  // Runs in a folder with an awkward name, where no GPU is visible.
  Finished run(const Words& arguments) const {
    fs::create_directories(folder);
    Words command{"env", "-C", folder, "CUDA_VISIBLE_DEVICES=", ATOMCHECK_PROGRAM};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run_process(command);
  }

  Finished check(std::string_view header, const Words& more = {}) const {
    write_file(folder / "add.cuh", header);
    Words arguments{"check",  "add.cuh", "--function", "add",    "--type",  "int", "--op",   "add",
                    "--arch", "sm_86",   "--space",    "global", "--cases", "200", "--seed", "5"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run(arguments);
  }

  nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(read_file(folder / name));
  }

  TemporaryDirectory temporary;
  fs::path folder = temporary.path() / "caf\xc3\xa9 $HOME's";
};

MATCHER_P2(Ends, code, text, "") {
  *result_listener << "exit code " << arg.exit_code << " and output\n" << arg.output;
  return arg.exit_code == code && arg.output.find(text) != std::string::npos;
}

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
  EXPECT_THAT(check_with("a.cuh", "Fixed", "add"), Ends(2, "--format"));
  EXPECT_THAT(check_with("a.cuh", "int", "plus"), Ends(2, "unknown op 'plus'"));
  EXPECT_THAT(run({"check", "typo.toml"}), Ends(2, "typo.toml:2"));
  EXPECT_THAT(run({"check", "typo.toml", "--op", "add"}), Ends(2, "--op"));
  EXPECT_THAT(run({"check", "a.cuh"}), Ends(2, "--function"));
  EXPECT_THAT(run({"check", "a.cuh", "--cases", "0"}), Ends(2, "--cases"));
  EXPECT_THAT(run({"check", "a.cuh", "--seed", "-1"}), Ends(2, "--seed"));
  EXPECT_THAT(run({"check", "a.cuh", "--deny", "padding"}), Ends(2, "needs-padding"));
  EXPECT_THAT(run({"check", "a.cuh", "--arch", "native"}), Ends(2, "needs a GPU"));
  EXPECT_THAT(check(right_add, {"--engine", "gpu"}), Ends(2, "--engine sim"));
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
  EXPECT_THAT(run({"compile", "Atomics.TOML", "--prebuilt", "kit"}), Ends(0, "add.cuh:1"));

  const auto check_prebuilt = [&](const std::string& only) {
    return run({"check", "Atomics.TOML", "--prebuilt", "kit", "--nvcc", "/nowhere", "--cases", "50",
                "--only", only});
  };
  EXPECT_THAT(check_prebuilt("*add"), Ends(0, "PASS"));
  EXPECT_THAT(check_prebuilt("sub"), Ends(1, "wrong-value"));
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

TEST_F(Program, DoctorTriesTheToolchain) {
  EXPECT_THAT(run({"doctor", "--arch", "sm_86"}), Ends(0, "compiler: nvcc"));
  EXPECT_THAT(run({"doctor", "--nvcc", "/nowhere/nvcc"}), Ends(2, "/nowhere/nvcc"));
}

}  // namespace
}  // namespace atomcheck::cli
