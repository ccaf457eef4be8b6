// The history command, as users run it.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <fstream>

#include "support/files.h"
#include "support/process.h"

namespace atomcheck::cli {
namespace {

class HistoryCommand : public testing::Test {
 protected:
  // `cell` is the format, the initial and the final value, and any further options.
  void expect_ending(const std::vector<std::string>& cell, int code, std::string_view text) const {
    std::vector<std::string> command{ATOMCHECK_PROGRAM, "history", file,      "--format", cell[0],
                                     "--initial",       cell[1],   "--final", cell[2]};
    command.insert(command.end(), cell.begin() + 3, cell.end());
    const Finished finished = run_process(command);
    EXPECT_EQ(finished.exit_code, code) << finished.output;
    EXPECT_THAT(finished.output, testing::HasSubstr(std::string(text)));
  }

  static std::string call(unsigned thread, std::string_view op, unsigned operand, unsigned returned,
                          std::string_view more = "") {
    return fmt::format(R"({{"thread": {}, "op": "{}", "operand": "{:#x}", "returned": "{:#x}"{}}})",
                       thread, op, operand, returned, more) +
           '\n';
  }

  static std::string times(unsigned start, unsigned end) {
    return fmt::format(R"(, "start": {}, "end": {})", start, end);
  }

  TemporaryDirectory temporary;
  std::filesystem::path file = temporary.path() / "my trac\xc3\xa9.jsonl";
};

TEST_F(HistoryCommand, TellsValidFromLostAndFromMisreported) {
  write_file(file, call(0, "add", 2, 1) + call(1, "add", 1, 0));
  expect_ending({"u32", "0", "0x3"}, 0, "PASS");
  expect_ending({"u32", "0", "2"}, 1, "lost-update");

  const std::filesystem::path json = temporary.path() / "report.json";
  write_file(file, call(0, "add", 2, 0) + "\n" + call(1, "add", 1, 0));
  expect_ending({"u32", "0", "3", "--json", json}, 1, "not-linearizable");
  EXPECT_THAT(read_file(json), testing::HasSubstr("see lines 1, 3"));
}

TEST_F(HistoryCommand, NamesADivisionByZero) {
  write_file(file, call(0, "div", 1, 4) + call(1, "div", 0, 4));
  expect_ending({"u32", "4", "1"}, 3, "line 2 divides an integer by 0");
}

TEST_F(HistoryCommand, HoldsCallsToTheirTimesAndElseToTheirLines) {
  write_file(file, call(0, "max", 1, 5, times(1, 2)) + call(1, "max", 5, 0, times(3, 4)));
  expect_ending({"i32", "0", "5"}, 1, "not-linearizable");
  expect_ending({"i32", "0", "5", "--allow", "stale-read"}, 0, "stale-read");

  write_file(file, call(0, "add", 1, 1, times(3, 4)) + call(0, "add", 1, 0, times(1, 2)));
  expect_ending({"u8", "0", "2"}, 0, "PASS");
  write_file(file, call(0, "add", 1, 1) + call(0, "add", 1, 0));
  expect_ending({"u8", "0", "2"}, 1, "not-linearizable");
}

TEST_F(HistoryCommand, KnowsCaveatsAndBothNanRules) {
  write_file(file, call(0, "add", 1, 0));
  expect_ending({"f32", "0", "0"}, 0, "flushes-subnormals");
  expect_ending({"f32", "0", "0", "--strict"}, 1, "flushes-subnormals");

  write_file(file, call(0, "max", 0x7e00, 0x3c00));
  expect_ending({"f16", "0x3c00", "0x3c00", "--strict"}, 0, "PASS");
  expect_ending({"f16", "0x3c00", "0x7e00", "--strict"}, 0, "PASS");
  expect_ending({"f16", "0x3c00", "0x7e00", "--nan", "ignore"}, 1, "wrong-value");
}

TEST_F(HistoryCommand, ReadsAnOrdinaryFile) {
  write_file(
      file,
      "\xef\xbb\xbf{\"Thread\": 0, \"op\": \"SUB\", \"operand\": 1, \"returned\": 0}\r\n\r\n"
      R"({"thread": 1, "op": "cas", "expected": -1, "operand": "0X7F", "returned": "0xff"})");
  expect_ending({"i8", "0", "127"}, 0, "2 calls");
}

TEST_F(HistoryCommand, NothingAndUndecidedAreInconclusive) {
  write_file(file, "\n");
  expect_ending({"u32", "0", "0"}, 3, "holds no calls");
  write_file(file, call(0, "div", 0, 1));
  expect_ending({"u32", "1", "1"}, 3, "neither cleared nor refuted");
}

TEST_F(HistoryCommand, NamesABadLine) {
  expect_ending({"u8", "0", "0"}, 2, "cannot read");
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"thread": 0, "op": "add", "oper)", "the line is cut short"},
           {"[1]", "a line is one flat object"},
           {R"({"thread": {}})", "a line is one flat object"},
           {R"({"thread": 0, "thread": 1})", "\"thread\" is given twice"},
           {R"({"thread": -1})", "thread takes a whole number"},
           {R"({"thread": 0, "op": "add", "operand": 1})", "\"returned\" is on some lines only"},
           {R"({"thread": 0, "op": "add", "operand": "00000010"})",
            "operand is '00000010', which may be hex or decimal"},
           {call(0, "nand", 1, 0), "unknown op"},
           {call(0, "cas", 1, 0), "\"expected\" is missing"},
           {call(0, "add", 256, 0), "operand takes a whole number that fits u8"},
           {call(0, "add", 1, 0, R"(, "begin": 1)"), "unknown key"},
           {call(0, "add", 1, 0, R"(, "start": 1)"), "\"end\" is missing"},
           {call(0, "add", 1, 0, times(2, 1)), "the call ends before it starts"},
           {std::string(3, '\0'), "the line holds a zero byte"},
           {std::string(5000, '['), "the line has more than 4096 bytes"}}) {
    write_file(file, call(0, "add", 1, 0) + line);
    expect_ending({"u8", "0", "2"}, 2, "line 2: " + cause);
  }
  expect_ending({"f32", "1", "0"}, 2, "--initial takes the bits of the f32 in hex");
  std::filesystem::resize_file(file, max_file_bytes + 1);
  expect_ending({"u8", "0", "2"}, 2, "the limit is");
}

TEST_F(HistoryCommand, DecidesAMillionLinesIn300MB) {
  constexpr unsigned calls = 1'000'000;
  std::ofstream stream(file);
  for (unsigned step = 0; step < calls; ++step) {
    stream << call(step % 100'000, "add", 1, step, times(step, step + 50'000));
  }
  stream.close();
  expect_ending({"u32", "0", std::to_string(calls)}, 0, "1,000,000 calls");

  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  EXPECT_LT(usage.ru_maxrss * 1024, 300'000'000);
}

}  // namespace
}  // namespace atomcheck::cli
