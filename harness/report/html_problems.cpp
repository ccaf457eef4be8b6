#include "report/html_problems.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/fields.h"
#include "model/names.h"
#include "report/example_text.h"
#include "report/html_figures.h"
#include "report/markup.h"
#include "report/summary.h"

namespace atomcheck::report {
namespace {

// A browser does not lay out a closed card, which keeps a page with thousands quick.
constexpr std::size_t most_open_cards = 12;
constexpr std::size_t steps_width = 110;

// Results that went wrong in the very same way share a card.
struct Card {
  std::vector<const Result*> results;
  const Finding* finding = nullptr;  // none if the results' reason says it all
};

bool is_alike(const Card& card, const Result& result, const Finding* finding) {
  if (card.finding == nullptr || finding == nullptr) {
    return card.finding == finding && card.results[0]->reason == result.reason;
  }
  const auto& shown = card.finding->example;
  return card.finding->kind == finding->kind && shown && finding->example &&
         shown->input == finding->example->input;
}

std::vector<Card> cards_of(const Report& report) {
  std::vector<Card> cards;
  std::map<std::string_view, std::vector<std::size_t>> by_subject;
  const auto add = [&](const Result& result, const Finding* finding) {
    std::vector<std::size_t>& own = by_subject[result.subject];
    const auto alike = std::ranges::find_if(
        own, [&](std::size_t card) { return is_alike(cards[card], result, finding); });
    if (alike != own.end()) return cards[*alike].results.push_back(&result);
    own.push_back(cards.size());
    cards.push_back({{&result}, finding});
  };
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      if (finding.fails()) add(result, &finding);
    }
    const bool is_explained = std::ranges::any_of(result.findings, &Finding::fails);
    if (result.verdict != Verdict::pass && !is_explained) add(result, nullptr);
  }
  std::ranges::stable_sort(cards, std::greater(),
                           [](const Card& card) { return card.results[0]->verdict; });
  return cards;
}

std::string entry(std::string_view label, std::string_view html) {
  return html.empty() ? "" : fmt::format("<dt>{}</dt><dd>{}</dd>", label, html);
}

std::string preformatted(const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  return fmt::format("<pre>{}</pre>", escaped(fmt::to_string(fmt::join(lines, "\n"))));
}

std::string source_listing(const std::vector<QuotedLine>& lines) {
  std::string html;
  const QuotedLine* last = nullptr;
  for (const QuotedLine& line : lines) {
    if (last == nullptr || last->file != line.file) {
      html += fmt::format("<b>{}</b>\n", escaped(short_source(line.file)));
    } else if (last->line + 1 != line.line) {
      html += "    ⋮\n";
    }
    const std::string text = fmt::format("{:5}  {}", line.line, escaped(line.text));
    html += line.took_part ? fmt::format("<mark>{}</mark>\n", text) : text + '\n';
    last = &line;
  }
  return html.empty() ? "" : fmt::format(R"(<pre class="source">{}</pre>)", html);
}

std::string example_entries(const Counterexample& example) {
  const Violation& violation = example.violation;
  const std::string input = entry("Input", escaped(input_lines(example).at(0)));
  const std::string steps = entry("Steps", preformatted(step_lines(example, steps_width)));
  if (is_scenario(example.input)) return input + steps;
  return input + entry("Expected", value_text(example, violation.expected)) +
         entry("Observed", value_text(example, violation.observed)) +
         entry("Memory", memory_figure(example)) + entry("Calls", timeline_figure(example)) + steps;
}

std::string finding_body(const Finding& finding, const Style& style) {
  std::string entries = finding.example ? example_entries(*finding.example) : "";
  entries += entry("Source", source_listing(finding.source));
  entries += entry("Cause", escaped(finding.likely_cause));
  if (finding.example) entries += entry("Recipe", escaped(finding.example->recipe));
  if (!finding.case_file.empty()) {
    entries += entry("Replay", fmt::format(R"(<pre class="replay">{}</pre>)",
                                           escaped(replay_command_for(finding, style))));
  }
  return fmt::format("<p>{}</p><dl>{}</dl>", escaped(finding.message), entries);
}

std::string card_html(const Card& card, std::string_view anchor, bool is_open, const Style& style) {
  const Result& first = *card.results[0];
  std::vector<std::string> places;
  places.reserve(card.results.size());
  for (const Result* result : card.results) places.push_back(escaped(place_of(*result)));
  const bool has_finding = card.finding != nullptr;
  return fmt::format(
      R"(<details class="card"{}><summary><span class="badge {}">{}</span> <b>{}</b> )"
      R"(<span class="quiet">{}</span></summary><div id="{}">{}</div></details>)"
      "\n",
      is_open ? " open" : "", name_of(first.verdict),
      has_finding ? name_of(card.finding->kind) : name_of(first.verdict), escaped(first.subject),
      fmt::join(places, ", "), anchor,
      has_finding ? finding_body(*card.finding, style) : preformatted({first.reason}));
}

}  // namespace

Problems problems_of(const Report& report, const Style& style) {
  Problems problems;
  const std::vector<Card> cards = cards_of(report);
  for (std::size_t index = 0; index < cards.size(); ++index) {
    const std::string anchor = fmt::format("problem-{}", index + 1);
    for (const Result* result : cards[index].results) problems.anchors.emplace(result, anchor);
    problems.html += card_html(cards[index], anchor, index < most_open_cards, style);
  }
  return problems;
}

}  // namespace atomcheck::report
