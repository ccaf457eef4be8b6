#include <gmock/gmock.h>

#include "codec/case_file.h"
#include "codec/report_file.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::codec {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

// Every later release must read this very text.
constexpr std::string_view first_format = R"json({"format": 1,
  "violation": {"kind": "wrong-value", "expected": "0x3c00", "observed": "0x1", "calls": [0]},
  "subject": {"name": "f<half>", "header": "../src/a.cuh", "call": "f({ptr}, {value})",
              "type": "half", "format": "f16", "op": "add"},
  "arch": "sm_61", "engine": "sim", "seed": "18446744073709551615",
  "input": {"space": "global", "initial": "0100", "view_offset": 0, "count": 1, "blocks": 1,
            "threads_per_block": 1,
            "calls": [["thread", "round", "index", "role", "operand", "expected"],
                      [0, 0, 0, "subject", "0x3c00", "0x0"]]}})json";

class Files : public testing::Test {
 protected:
  // No member keeps its default, so that one left out of the file shows.
  Counterexample example() const {
    return {.subject{.name = "caf\u00e9",
                     .header = root / "project/src/a.cuh",
                     .includes{"cuda/atomic", root / "project/lib/b.h"},
                     .flags{"-I", root / "project", "-D", "A=\"b\"", "-O3"},
                     .call = "f({ptr}, {expected}, {value})",
                     .type = "double",
                     .semantics{Format::f64, Op::cas, Returns::new_value, NanRule::propagate,
                                Scope::block, Collective::block, true, 2},
                     .returns_stated = true,
                     .spaces{Space::shared},
                     .block_size = 1,
                     .allow{Kind::zero_sign},
                     .deny{Kind::needs_padding}},
            .arch{90, "a"},
            .engine = Engine::gpu,
            .device = "card",
            .seed = ~std::uint64_t{0},
            .ptx_hash = "abc",
            .input{Space::shared,
                   std::vector<std::uint8_t>(24, 0xa5),
                   8,
                   2,
                   1,
                   1,
                   true,
                   {{0, 0, 0, Role::subject, ~Bits{0}, 5}, {0, 1, 1, Role::bystander, 7, 0}}},
            .schedule{3, 1},
            .violation{Kind::hang, "stuck", -4, 1, 2, {1}},
            .observed{Ending::trap,
                      "why",
                      {{1, 2, 3, 4}, {5, 6, 7, 8}},
                      std::vector<std::uint8_t>(24),
                      {{1, -2, 4}},
                      {{-1, 0xa5, 0}}},
            .trace{{1, "cas", "a.cuh:3"}},
            .recipe = "solo-1"};
  }

  TemporaryDirectory folder;
  fs::path root = fs::canonical(folder.path());
  fs::path file = root / "project/cases/c.json";
};

TEST_F(Files, ACaseComesBackWithoutTargetsAndExpectations) {
  Counterexample saved = example();
  saved.subject.archs = {{61}};
  saved.subject.expect = Expectation();
  write_case(file, saved);
  EXPECT_EQ(read_case(file), example());
  EXPECT_THAT(read_file(file), Not(HasSubstr(root.string())));

  fs::rename(root / "project", root / "moved");
  EXPECT_EQ(read_case(root / "moved/cases/c.json").subject.header, root / "moved/src/a.cuh");
}

TEST_F(Files, ARootFindsTheSourcesOfAStrayCase) {
  write_case(file, example());
  fs::rename(file, root / "c.json");
  for (const char* name : {"src/a.cuh", "a.cuh", "lib/b.h"}) write_file(root / "here" / name, "");

  const Subject subject = read_case(root / "c.json", root / "here").subject;
  EXPECT_EQ(subject.header, root / "here/src/a.cuh");
  EXPECT_THAT(subject.includes, ElementsAre("cuda/atomic", root / "here/lib/b.h"));
  EXPECT_EQ(subject.flags[1], root / "here");
  EXPECT_THAT([&] { read_case(root / "c.json", root / "project"); },
              ThrowsMessage<UserError>(HasSubstr("is not under")));
}

TEST_F(Files, TheFirstFormatOpens) {
  write_file(file, "\xef\xbb\xbf" + std::string(first_format));
  const Counterexample read = read_case(file);
  EXPECT_EQ(read.seed, ~std::uint64_t{0});
  EXPECT_EQ(read.subject.header, root / "project/src/a.cuh");
  EXPECT_EQ(read.input, (Case{.initial{1, 0}, .calls{{.operand = 0x3c00}}}));
}

TEST_F(Files, TheFirstFormatOfCollectionsOpens) {
  const std::string text = R"json({"format": 1, "arch": "sm_61",
  "subject": {"name": "f", "header": "../a.cuh", "call": "f({ptr}, {value})", "type": "half",
              "format": "f16", "op": "add", "spaces": ["global"]},
  "cases": [{"recipe": "solo-1", "input": {
    "space": "global", "initial": "0100", "view_offset": 0, "count": 1, "blocks": 1,
    "threads_per_block": 1, "calls": [["thread", "index", "operand"], [0, 0, "0x3c00"]]}}]})json";
  write_file(file, text);
  const Collection read = read_collection(file);
  EXPECT_EQ(read.subject.header, root / "project/a.cuh");
  EXPECT_THAT(read.cases,
              ElementsAre(KeptCase{"solo-1", {.initial{1, 0}, .calls{{.operand = 0x3c00}}}}));
  write_collection(file, read);
  EXPECT_EQ(read_collection(file), read);

  write_file(file, std::string(text).replace(text.find("[0, 0,"), 6, "[0, 7,"));
  EXPECT_THAT([&] { read_collection(file); },
              ThrowsMessage<UserError>(HasSubstr("outside the view")));
}

TEST_F(Files, ABadCaseNamesTheFileAndTheCause) {
  const auto expect_refused = [&](const std::string& text, const std::string& cause) {
    write_file(file, text);
    EXPECT_THAT([&] { read_case(file); },
                ThrowsMessage<UserError>(AllOf(HasSubstr("c.json"), HasSubstr(cause))));
  };
  const auto edited = [](std::string_view from, std::string_view to) {
    return std::string(first_format).replace(first_format.find(from), from.size(), to);
  };
  expect_refused("", "cut short");
  expect_refused(std::string(first_format.substr(0, 200)), "cut short");
  expect_refused("[1]", "another kind of file");
  expect_refused(report_json({}), "another kind of file");
  expect_refused(std::string(100'000, '['), "nests deeper");
  std::string rows(2 * (std::size_t{max_slots} + 2), '[');
  for (std::size_t at = 1; at < rows.size(); at += 2) rows[at] = ']';
  expect_refused("[" + rows, "more than 33554432 rows");
  expect_refused(edited("\"format\": 1", "\"format\": 2"), "newer");
  expect_refused(edited("\"count\": 1,", ""), "\"count\" is missing");
  expect_refused(edited("\"count\": 1", "\"count\": 4294967297"), "range");
  expect_refused(edited("\"count\": 1", "\"count\": 2"), "inside the allocation");
  expect_refused(edited("\"0100\"", "\"01x0\""), "hex digits");
  expect_refused(edited("[0, 0, 0,", "[0, 0,"), "rows of one length");
  expect_refused(edited("[0]", "[1]"), "does not have");
  expect_refused(edited("\"add\"", "\"xor\""), "no meaning");
}

TEST_F(Files, AReportComesBackWhole) {
  Counterexample shown = example();
  shown.subject.archs = {{61}};
  shown.subject.expect = Expectation{.kinds{Kind::hang}};
  shown.subject.expect_on[{61}] = {.compile_error = true};
  const Result result{
      .subject = "f",
      .arch = {61},
      .engine = Engine::prover,
      .device = "card",
      .verdict = Verdict::fail,
      .reason = "why",
      .cases = 3,
      .operations = 4,
      .findings = {{Kind::hang, Severity::fault, "stuck", "cause", true, "c.json", shown},
                   {Kind::zero_sign, Severity::caveat, "sign"}},
      .tested = {{"atom.add", "a.cuh:1"}},
      .warnings = {"warning"},
      .coverage = {{{"value/nan", 9}}, 1, 2, 3, 4, 5, 6}};
  const Report report{~std::uint64_t{0}, {"note"}, {"error"}, {result, Result()}};

  write_file(file, report_json(report));
  EXPECT_EQ(read_report(file), report);
  EXPECT_THAT(read_file(file),
              AllOf(testing::StartsWith("{\n  \"format\": 1,\n  \"verdict\": \"fail\""),
                    HasSubstr("\"case\": \"c.json\""), HasSubstr("\"case\": null")));
}

TEST_F(Files, AReportTakesAnyBytes) {
  write_file(file, report_json({.errors{"caf\xe9"}}));
  EXPECT_THAT(read_report(file).errors, ElementsAre("caf\ufffd"));
}

}  // namespace
}  // namespace atomcheck::codec
