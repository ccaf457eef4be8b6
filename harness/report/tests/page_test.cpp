// The HTML page and the JUnit file, as a browser reads them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/html.h"
#include "report/junit.h"
#include "support/files.h"
#include "support/process.h"

namespace atomcheck::report {
namespace {

using nlohmann::json;

// An add on the high half of a word, by the second of three calls, spills into the low half.
Result spilling_add(const std::string& name) {
  const Counterexample example{
      .subject = {.semantics = {Format::f16, Op::add}},
      .input = {.initial = {0x11, 0x22, 0x00, 0x3c},
                .count = 2,
                .threads_per_block = 3,
                .calls = {{.thread = 0, .index = 1},
                          {.thread = 1, .index = 1, .operand = 0x3c00},
                          {.thread = 2, .index = 1}}},
      .violation = {.kind = Kind::neighbour_changed, .offset = 0, .calls = {1}},
      .observed = {.records = {{0x3c00, 1, 2}, {0x3c00, 3, 9}, {0x4000, 4, 5}},
                   .final = {0x11, 0x23, 0x00, 0x40}},
      .trace = {{1, name, name + ":3"}},
      .recipe = name};
  const Finding finding{.kind = Kind::neighbour_changed,
                        .message = name,
                        .likely_cause = name,
                        .case_file = "my cases/a.json",
                        .example = example,
                        .source = {{name, 2, "before", false}, {name, 3, name, true}}};
  return {
      .subject = name,
      .arch = {61},
      .device = "simulator",
      .verdict = Verdict::fail,
      .findings = {finding},
      .warnings = {name},
      .coverage = {.classes = {{name + "/" + name, 4}}, .edges = 6, .edges_reached = 5, .kept = 1}};
}

// The answer leaves through the title, as the numbers of its bytes.
constexpr std::string_view probe_page = R"html(<meta charset="utf-8"><script>function probe(page) {{
  const all = selector => [...page.querySelectorAll(selector)];
  const texts = selector => all(selector).map(node => node.textContent);
  const boxes = selector => all(selector).map(node => node.getBoundingClientRect());
  document.title = "ANSWER" + [...new TextEncoder().encode(JSON.stringify({}))] + ";";
}}</script><iframe width="1100" height="800" onload="probe(this.contentDocument)" src="{}"></iframe>
)html";

class Browser : public testing::Test {
 protected:
  void SetUp() override {
    if (run_process({"env", "chromium", "--version"}).exit_code != 0)
      GTEST_SKIP() << "there is no chromium";
  }

  // Loads the file as it is, in a frame, and gives the value of a script expression about it.
  json ask(const std::string& name, const std::string& content,
           const std::string& expression) const {
    write_file(folder.path() / name, content);
    write_file(folder.path() / "probe.html", fmt::format(probe_page, expression, name));
    std::string output =
        run_process({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                     "--allow-file-access-from-files", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND",
                     "--user-data-dir=" + (folder.path() / "profile").string(), "--dump-dom",
                     "file://" + (folder.path() / "probe.html").string()})
            .output;
    constexpr std::string_view opening = "<title>ANSWER";
    const std::size_t start = output.find(opening);
    if (start == std::string::npos) return output;
    const std::string bytes = output.substr(start + opening.size());
    return json::parse(
        json::parse("[" + bytes.substr(0, bytes.find(';')) + "]").get<std::vector<std::uint8_t>>());
  }

  TemporaryDirectory folder;
};

TEST_F(Browser, AFailureShowsItsBytesItsCallsItsSourceAndItsReplay) {
  const Result passing{.subject = "fine",
                       .arch = {86},
                       .engine = Engine::gpu,
                       .device = "Card",
                       .verdict = Verdict::pass};
  const json seen =
      ask("page.html", html_page({.results = {passing, spilling_add("add")}}, {}), R"js({
    columns: texts("#matrix thead th"), rows: texts("#matrix tbody th"),
    cells: all("#matrix td").map(cell => cell.className),
    link: page.querySelector(all("#matrix a")[0].hash).querySelector(".replay").textContent,
    before: texts(".before td"), target: texts(".after .target"), spilt: texts(".neighbour.changed"),
    bars: all(".bar").map(bar => bar.classList.contains("offends")),
    order: (([first, second, third]) => first.width > 0 && first.right < second.left &&
            second.left < third.left && third.right < second.right)(boxes(".bar")),
    colours: new Set(all(".bar").map(bar => getComputedStyle(bar).backgroundColor)).size,
    source: texts("mark"), edges: texts("#coverage td").includes("5 of 6"),
    loads: all("[src], link, script, [href]:not([href^='#'])").length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth})js");
  EXPECT_EQ(seen, json::parse(R"({
    "columns": ["Subject", "sm_61 on simulator", "sm_86 on Card"], "rows": ["add", "fine"],
    "cells": ["fail", "quiet", "quiet", "pass"], "link": "atomcheck replay 'my cases/a.json'",
    "before": ["11", "22", "00", "3c"], "target": ["00", "40"], "spilt": ["23"],
    "bars": [false, true, false], "order": true, "colours": 2,
    "source": ["    3  add"], "edges": true, "loads": 0, "overflows": false})"));
}

TEST_F(Browser, ASubjectNamedScriptStaysText) {
  const std::string name = "<script>document.body.remove()</script><img src=x>\"&amp;]]>\x01\xff";
  const std::string shown = name.substr(0, name.size() - 2) + "\ufffd\ufffd";
  const Result broken{.subject = name, .device = name, .verdict = Verdict::error, .reason = name};
  const Report report{
      .notes = {name}, .errors = {name}, .results = {spilling_add(name), broken}, .gaps = {name}};

  EXPECT_EQ(
      ask("page.html", html_page(report, {.replay_command = {name}}),
          R"([all("script, img").length, texts("#matrix tbody th"), all("small[title]")[0].title])"),
      json({0, {shown}, shown}));
  EXPECT_EQ(ask("junit.xml", junit_xml(report, {}),
                R"([all("parsererror, script").length, all("testcase")[0].getAttribute("classname"),
                    all("failure").length, all("error").length])"),
            json({0, shown, 1, 3}));
}

TEST_F(Browser, AThousandFailingSubjectsAreAllThereButFewAreLaidOut) {
  Report report;
  for (int index = 0; index < 1000; ++index)
    report.results.push_back(spilling_add(std::to_string(index)));
  EXPECT_EQ(ask("page.html", html_page(report, {}),
                R"([all("#matrix tbody tr").length, all(".card").length,
                    all(".bytes").filter(table => table.checkVisibility()).length])"),
            json({1000, 1000, 12}));
}

TEST(JUnit, NothingButAPassLooksLikeOne) {
  using testing::HasSubstr;
  const Result passing{.verdict = Verdict::pass};
  EXPECT_THAT(junit_xml({.results = {passing}}, {}),
              HasSubstr(R"(tests="1" failures="0" errors="0")"));
  EXPECT_THAT(junit_xml({}, {}), HasSubstr(R"(errors="1")"));
  EXPECT_THAT(junit_xml({.results = {Result()}}, {}), HasSubstr(R"(<error type="inconclusive")"));
  EXPECT_THAT(junit_xml({.results = {passing}, .missing_shards = {{2, 2}}}, {}),
              HasSubstr(R"(errors="1")"));
  EXPECT_THAT(junit_xml({.results = {spilling_add("add")}}, {}),
              HasSubstr("atomcheck replay 'my cases/a.json'"));
}

}  // namespace
}  // namespace atomcheck::report
