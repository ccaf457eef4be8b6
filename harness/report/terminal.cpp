#include "report/terminal.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/names.h"
#include "report/example_text.h"
#include "report/summary.h"
#include "report/terminal_summary.h"
#include "report/text.h"

namespace atomcheck::report {
namespace {

void print_with_badge(Page& page, Verdict verdict, std::string_view rest) {
  std::string word(name_of(verdict));
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::toupper(letter); });
  page.line(word + std::string(rest), {word, verdict});
}

auto identity_of(const Result& result) {
  return std::tuple(result.subject, result.arch, result.engine, result.device, result.verdict,
                    result.cases);
}

bool has_only_a_reason(const Result& result) {
  return result.verdict == Verdict::inconclusive && result.cases == 0 && result.tested.empty() &&
         result.findings.empty() && result.obligations.empty() && result.warnings.empty();
}

void print_tested(Page& page, const Result& result) {
  std::vector<std::string> places;
  places.reserve(result.tested.size());
  for (const TestedInstruction& tested : result.tested) {
    places.push_back(fmt::format("{} at {}", tested.instruction, short_source(tested.source)));
  }
  if (!places.empty()) page.paragraph(fmt::format("tested {}", fmt::join(places, ", ")), 2);
}

// Obligations that stand alike share a line.
void print_obligations(Page& page, const Result& result) {
  std::map<std::pair<ProofStatus, std::string>, std::vector<std::string_view>> groups;
  for (const auto& [obligation, status, reason] : result.obligations) {
    groups[{status, reason}].push_back(name_of(obligation));
  }
  for (const auto& [group, names] : groups) {
    const auto& [status, reason] = group;
    page.paragraph(fmt::format("{} {}{}{}", name_of(status), fmt::join(names, ", "),
                               reason.empty() ? "" : ": ", reason),
                   2);
  }
  if (!result.proof_limit.empty()) page.paragraph(result.proof_limit, 2);
  if (groups.contains({ProofStatus::proved, ""})) {
    page.paragraph(fmt::format("assuming that {}", fmt::join(result.assumptions, "; ")), 2);
  }
}

void print_example(Page& page, const Result& result, const Finding& finding,
                   const Counterexample& example) {
  const Violation& violation = example.violation;
  page.field("input", input_lines(example));
  if (violation.expected) page.field("expected", {value_text(example, violation.expected)});
  if (violation.observed) page.field("observed", {value_text(example, violation.observed)});
  page.field("steps", step_lines(example, Page::field_width));
  if (result.engine == Engine::gpu && example.engine == Engine::sim) {
    page.field("found",
               {fmt::format("on the {}; shrunk and shown on the simulator", result.device)});
  }
  page.field("cause", wrapped(finding.likely_cause, Page::field_width));
  if (!example.recipe.empty()) page.field("recipe", {example.recipe});
}

void print_coverage(Page& page, const Report& report) {
  const Coverage total = total_coverage(report);
  // Only a campaign has classes that it aims for.
  if (total.classes.empty()) return;
  std::map<std::string, std::vector<std::string>> groups;
  for (const auto& [name, cases] : total.classes) {
    const std::size_t slash = name.find('/');
    groups[name.substr(0, slash)].push_back(fmt::format("{}={}", name.substr(slash + 1), cases));
  }
  for (const auto& [group, counts] : groups) {
    page.paragraph(fmt::format("cases by {}: {}", group, fmt::join(counts, " ")), 0);
  }
  for (const std::string& sentence : coverage_sentences(total)) page.paragraph(sentence, 0);
}

}  // namespace

std::string TerminalPrinter::text_of(const Result& result) {
  printed_.insert(identity_of(result));
  print_result(result);
  return page_.take();
}

std::string TerminalPrinter::ending_of(const Report& report) {
  // The summary counts the subjects that a stopped run never began.
  const bool skips_unbegun = !report.gaps.empty() && has_several_subjects(report);
  for (const Result& result : report.results) {
    if (printed_.extract(identity_of(result))) continue;
    if (!skips_unbegun || !has_only_a_reason(result)) print_result(result);
  }
  page_.blank_line();
  print_coverage(page_, report);
  page_.blank_line();
  for (const std::string& note : report.notes) page_.paragraph("note: " + note, 0);
  if (has_several_subjects(report)) page_.blank_line();
  print_summary(page_, report);
  for (const std::string& gap : gaps_of(report)) page_.paragraph("not done: " + gap, 0);
  print_with_badge(page_, verdict_of(report), ": " + tally_of(report));
  return page_.take();
}

void TerminalPrinter::print_result(const Result& result) {
  if (result.verdict == Verdict::pass && !style_.lists_passes) return;
  const std::string work = result.cases == 0
                               ? ""
                               : fmt::format(": {}, {}", counted(result.cases, "case"),
                                             counted(result.operations, "call"));
  print_with_badge(page_, result.verdict,
                   fmt::format("  {}  {}{}", result.subject, place_of(result), work));
  if (result.verdict != Verdict::error) page_.reason(result.reason, 2);
  print_tested(page_, result);
  print_obligations(page_, result);
  if (result.nan_rule && result.obligations.empty()) {
    page_.paragraph(result.nan_rule == NanRule::ignore ? "it ignores NaN: a number wins over it"
                                                       : "it propagates NaN: it wins over a number",
                    2);
  }
  for (const std::string& warning : result.warnings) page_.paragraph("warning: " + warning, 2);
  for (const Finding& finding : result.findings) print_finding(result, finding);
}

void TerminalPrinter::print_finding(const Result& result, const Finding& finding) {
  const std::string_view kind = name_of(finding.kind);
  if (!finding.fails()) {
    const bool expected = finding.severity == Severity::fault;
    const std::string_view status = expected ? "expected" : finding.accepted ? "allowed" : "caveat";
    page_.paragraph(fmt::format("{} {}: {}", status, kind, finding.message), 2);
    return;
  }
  page_.blank_line();
  page_.paragraph(fmt::format("{}: {}", kind, finding.message), 2, {kind, Verdict::fail});
  if (finding.example) {
    // The same counterexample on a second target or engine is not shown again.
    const Case& input = finding.example->input;
    const auto [earlier, is_first] = shown_.try_emplace({result.subject, finding.kind}, input);
    if (is_first || earlier->second != input) {
      print_example(page_, result, finding, *finding.example);
    }
  }
  if (!finding.case_file.empty()) page_.field("replay", {replay_command_for(finding, style_)});
  page_.blank_line();
}

std::string terminal_text(const Report& report, const Style& style) {
  return TerminalPrinter(style).ending_of(report);
}

std::string result_text(const Result& result, const Style& style) {
  Page reason(style.colour);
  if (result.verdict == Verdict::error) reason.reason(result.reason, 2);
  return TerminalPrinter(style).text_of(result) + reason.take();
}

}  // namespace atomcheck::report
