#include "report/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/names.h"
#include "report/example_text.h"
#include "report/summary.h"
#include "report/text.h"

namespace atomcheck::report {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t label_width = 14;
constexpr std::size_t field_width = page_width - label_width;

class Printer {
 public:
  explicit Printer(const Style& style) : style_(style) {}

  std::string print(const Report& report) && {
    for (const Result& result : report.results) print_result(result);
    print_coverage(report);
    for (const std::string& note : report.notes) paragraph("note: " + note, 0);
    for (const std::string& gap : gaps_of(report)) paragraph("not done: " + gap, 0);
    line(fmt::format("{}: {}", badge(verdict_of(report)), tally_of(report)));
    return std::move(text_);
  }

  std::string print(const Result& result) && {
    print_result(result);
    return std::move(text_);
  }

 private:
  void line(std::string_view text) { text_.append(text).append("\n"); }

  void blank_line() {
    if (!text_.empty() && !text_.ends_with("\n\n")) line("");
  }

  void paragraph(std::string_view text, std::size_t indent) {
    std::size_t hanging = 0;
    for (const std::string& part : wrapped(text, page_width - indent - 2)) {
      line(std::string(indent + std::exchange(hanging, 2), ' ') + part);
    }
  }

  void field(std::string_view label, const std::vector<std::string>& lines) {
    for (const std::string& text : lines) {
      line(fmt::format("    {:{}}{}", std::exchange(label, ""), label_width - 4, text));
    }
  }

  std::string painted(std::string_view text, Verdict verdict) const {
    if (!style_.colour) return std::string(text);
    const int colour = verdict == Verdict::pass ? 32 : verdict == Verdict::inconclusive ? 33 : 31;
    return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, text);
  }

  std::string badge(Verdict verdict) const {
    std::string word(name_of(verdict));
    std::ranges::transform(word, word.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    return painted(word, verdict);
  }

  void print_result(const Result& result) {
    const std::string work = result.cases == 0
                                 ? ""
                                 : fmt::format(": {}, {}", counted(result.cases, "case"),
                                               counted(result.operations, "call"));
    line(
        fmt::format("{}  {}  {}{}", badge(result.verdict), result.subject, place_of(result), work));
    if (result.reason.find('\n') != std::string::npos) {
      // The compiler's own lines point at columns, so they stay as they are.
      for (const std::string& text : wrapped(result.reason, std::string::npos)) line("  " + text);
    } else {
      paragraph(result.reason, 2);
    }
    print_tested(result);
    print_obligations(result);
    for (const std::string& warning : result.warnings) paragraph("warning: " + warning, 2);
    for (const Finding& finding : result.findings) print_finding(result, finding);
  }

  void print_tested(const Result& result) {
    std::vector<std::string> places;
    places.reserve(result.tested.size());
    for (const TestedInstruction& tested : result.tested) {
      places.push_back(fmt::format("{} at {}", tested.instruction, short_source(tested.source)));
    }
    if (!places.empty()) paragraph(fmt::format("tested {}", fmt::join(places, ", ")), 2);
  }

  // Obligations that stand alike share a line.
  void print_obligations(const Result& result) {
    std::map<std::pair<ProofStatus, std::string>, std::vector<std::string_view>> groups;
    for (const auto& [obligation, status, reason] : result.obligations) {
      groups[{status, reason}].push_back(name_of(obligation));
    }
    for (const auto& [group, names] : groups) {
      const auto& [status, reason] = group;
      paragraph(fmt::format("{} {}{}{}", name_of(status), fmt::join(names, ", "),
                            reason.empty() ? "" : ": ", reason),
                2);
    }
    if (groups.contains({ProofStatus::proved, ""})) {
      paragraph(fmt::format("assuming that {}", fmt::join(result.assumptions, "; ")), 2);
    }
  }

  void print_finding(const Result& result, const Finding& finding) {
    if (!finding.fails()) {
      const bool expected = finding.severity == Severity::fault;
      paragraph(fmt::format("{} {}: {}",
                            expected           ? "expected"
                            : finding.accepted ? "allowed"
                                               : "caveat",
                            name_of(finding.kind), finding.message),
                2);
      return;
    }
    blank_line();
    paragraph(fmt::format("{}: {}", painted(name_of(finding.kind), Verdict::fail), finding.message),
              2);
    if (finding.example && is_news(result, finding))
      print_example(result, finding, *finding.example);
    if (!finding.case_file.empty()) field("replay", {replay_command_for(finding, style_)});
    blank_line();
  }

  // The same counterexample on a second target or engine is not shown again.
  bool is_news(const Result& result, const Finding& finding) {
    const auto [earlier, is_first] = shown_.try_emplace({result.subject, finding.kind}, &finding);
    return is_first || earlier->second->example->input != finding.example->input;
  }

  void print_example(const Result& result, const Finding& finding, const Counterexample& example) {
    const Format lane = lane_format(example.subject.semantics.format);
    const Violation& violation = example.violation;
    field("input", input_lines(example));
    if (violation.expected) field("expected", {describe(lane, *violation.expected)});
    if (violation.observed) field("observed", {describe(lane, *violation.observed)});
    field("steps", step_lines(example, field_width));
    if (result.engine == Engine::gpu && example.engine == Engine::sim) {
      field("found", {fmt::format("on the {}; shrunk and shown on the simulator", result.device)});
    }
    field("cause", wrapped(finding.likely_cause, field_width));
    if (!example.recipe.empty()) field("recipe", {example.recipe});
  }

  void print_coverage(const Report& report) {
    const Coverage total = total_coverage(report);
    blank_line();
    // Only a campaign has classes that it aims for.
    if (total.classes.empty()) return;
    std::map<std::string, std::vector<std::string>> groups;
    for (const auto& [name, cases] : total.classes) {
      const std::size_t slash = name.find('/');
      groups[name.substr(0, slash)].push_back(fmt::format("{}={}", name.substr(slash + 1), cases));
    }
    for (const auto& [group, counts] : groups) {
      paragraph(fmt::format("cases by {}: {}", group, fmt::join(counts, " ")), 0);
    }
    for (const std::string& sentence : coverage_sentences(total)) paragraph(sentence, 0);
    blank_line();
  }

  const Style& style_;
  std::string text_;
  std::map<std::pair<std::string, Kind>, const Finding*> shown_;
};

}  // namespace

std::string terminal_text(const Report& report, const Style& style) {
  return Printer(style).print(report);
}

std::string result_text(const Result& result, const Style& style) {
  return Printer(style).print(result);
}

}  // namespace atomcheck::report
