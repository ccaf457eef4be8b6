#include "report/junit.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"
#include "report/markup.h"
#include "report/summary.h"
#include "report/terminal.h"

namespace atomcheck::report {
namespace {

struct TestCase {
  std::string group;
  std::string name;
  Verdict verdict = Verdict::pass;
  std::string type;
  std::string message;
  std::string details;
};

TestCase test_case_of(const Result& result, const Style& style) {
  TestCase test{result.subject,
                place_of(result),
                result.verdict,
                std::string(name_of(result.verdict)),
                result.reason.substr(0, result.reason.find('\n')),
                result_text(result, {.replay_command = style.replay_command})};
  const auto fault = std::ranges::find_if(result.findings, &Finding::fails);
  if (fault != result.findings.end()) {
    test.type = name_of(fault->kind);
    test.message = fault->message;
  }
  return test;
}

// Whatever keeps the report from passing must keep this file from passing too.
std::vector<TestCase> test_cases_of(const Report& report, const Style& style) {
  std::vector<TestCase> tests;
  tests.reserve(report.results.size());
  for (const Result& result : report.results) tests.push_back(test_case_of(result, style));
  const auto add = [&](Verdict verdict, const std::string& message) {
    const std::string line = message.substr(0, message.find('\n'));
    tests.push_back({"atomcheck", line, verdict, std::string(name_of(verdict)), line, message});
  };
  for (const std::string& error : report.errors) add(Verdict::error, error);
  for (const std::string& gap : gaps_of(report)) add(Verdict::inconclusive, gap);
  if (tests.empty()) add(Verdict::inconclusive, "nothing was run");
  return tests;
}

std::string test_case_xml(const TestCase& test) {
  std::string body = fmt::format("<system-out>{}</system-out>", escaped(test.details));
  if (test.verdict != Verdict::pass) {
    body = fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                       test.verdict == Verdict::fail ? "failure" : "error", test.type,
                       escaped(test.message), escaped(test.details));
  }
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n      {}\n    </testcase>\n",
                     escaped(test.group), escaped(test.name), body);
}

}  // namespace

std::string junit_xml(const Report& report, const Style& style) {
  const std::vector<TestCase> tests = test_cases_of(report, style);
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(tests, verdict, &TestCase::verdict);
  };
  const std::string counts =
      fmt::format(R"(name="atomcheck" tests="{}" failures="{}" errors="{}")", tests.size(),
                  count(Verdict::fail), count(Verdict::error) + count(Verdict::inconclusive));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", counts);
  for (const TestCase& test : tests) xml += test_case_xml(test);
  if (!report.notes.empty()) {
    xml += "    <system-out>";
    for (const std::string& note : report.notes) xml += escaped(note) + '\n';
    xml += "</system-out>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace atomcheck::report
