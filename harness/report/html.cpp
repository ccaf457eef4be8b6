#include "report/html.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "model/names.h"
#include "report/html_problems.h"
#include "report/html_style.h"
#include "report/markup.h"
#include "report/summary.h"

namespace atomcheck::report {
namespace {

constexpr std::size_t most_open_notes = 5;
constexpr std::size_t most_open_rows = 40;

using Column = std::tuple<Arch, Engine, std::string>;

struct Row {
  std::string_view subject;
  Verdict worst = Verdict::pass;
  std::map<Column, const Result*> cells;
};

// The worst first. A replay has many results in one cell, and the worst stands for them.
std::vector<Row> rows_of(const Report& report) {
  std::vector<Row> rows;
  std::map<std::string_view, std::size_t> row_of;
  for (const Result& result : report.results) {
    const auto [place, is_new] = row_of.try_emplace(result.subject, rows.size());
    if (is_new) rows.push_back({result.subject});
    Row& row = rows[place->second];
    row.worst = std::max(row.worst, result.verdict);
    const Result*& cell = row.cells[{result.arch, result.engine, result.device}];
    if (cell == nullptr || result.verdict > cell->verdict) cell = &result;
  }
  std::ranges::stable_sort(rows, std::greater(), &Row::worst);
  return rows;
}

std::string matrix_cell(const Result& result, const Problems& problems) {
  const std::string_view verdict = name_of(result.verdict);
  const auto anchor = problems.anchors.find(&result);
  std::string html = anchor == problems.anchors.end()
                         ? std::string(verdict)
                         : fmt::format(R"(<a href="#{}">{}</a>)", anchor->second, verdict);
  for (const Finding& finding : result.findings) {
    const std::string_view acceptance =
        finding.severity == Severity::fault ? "expected " : "allowed ";
    html += fmt::format(R"(<small title="{}">{}{}</small>)", escaped(finding.message),
                        finding.accepted ? acceptance : "", name_of(finding.kind));
  }
  if (!result.proof_limit.empty())
    html += fmt::format("<small>{}</small>", escaped(result.proof_limit));
  for (const std::string& warning : result.warnings) {
    html += fmt::format("<small>warning: {}</small>", escaped(warning));
  }
  return fmt::format(R"(<td class="{}">{}</td>)", verdict, html);
}

std::string scrolling_table(std::string_view id, std::string_view head, std::string_view body) {
  return fmt::format(R"(<div class="scroll"><table id="{}"><thead><tr>{}</tr></thead>)"
                     "<tbody>\n{}</tbody></table></div>\n",
                     id, head, body);
}

std::string matrix(const Report& report, const Problems& problems) {
  std::map<Column, const Result*> columns;
  for (const Result& result : report.results) {
    columns.emplace(Column{result.arch, result.engine, result.device}, &result);
  }
  std::string head = "<th>Subject</th>";
  for (const auto& [column, result] : columns)
    head += "<th>" + escaped(place_of(*result)) + "</th>";
  std::string body;
  for (const Row& row : rows_of(report)) {
    body += "<tr><th>" + escaped(row.subject) + "</th>";
    for (const auto& [column, ignored] : columns) {
      const auto cell = row.cells.find(column);
      body += cell == row.cells.end() ? R"(<td class="quiet">not run</td>)"
                                      : matrix_cell(*cell->second, problems);
    }
    body += "</tr>\n";
  }
  return scrolling_table("matrix", head, body);
}

std::string class_tables(const Coverage& total) {
  std::map<std::string, std::string> groups;
  for (const auto& [name, cases] : total.classes) {
    const std::size_t slash = name.find('/');
    groups[name.substr(0, slash)] += fmt::format(
        "<tr{}><td>{}</td><td>{}</td></tr>", cases == 0 ? R"( class="inconclusive")" : "",
        escaped(name.substr(slash + 1)), with_commas(cases));
  }
  std::string html;
  for (const auto& [group, rows] : groups) {
    html += fmt::format("<table><caption>Cases by {}</caption>{}</table>", escaped(group), rows);
  }
  return fmt::format(R"(<div class="classes">{}</div>)", html);
}

std::string coverage_row(const Result& result) {
  const Coverage& coverage = result.coverage;
  const std::string guided =
      coverage.kept == 0 ? "<td></td><td></td><td></td><td></td>"
                         : fmt::format("<td>{} of {}</td><td>{}</td><td>{}</td><td>{}</td>",
                                       coverage.edges_reached, coverage.edges, coverage.retry_depth,
                                       coverage.combinations, coverage.kept);
  return fmt::format("<tr><th>{}</th><td>{}</td><td>{}</td><td>{}</td><td>{}</td>{}</tr>\n",
                     escaped(result.subject), escaped(place_of(result)), with_commas(result.cases),
                     with_commas(result.operations), with_commas(coverage.largest_history), guided);
}

std::string coverage_section(const Report& report) {
  const Coverage total = total_coverage(report);
  if (total.classes.empty()) return "";
  std::string html = "<h2>Coverage</h2>";
  for (const std::string& sentence : coverage_sentences(total)) html += "<p>" + sentence + "</p>";
  std::string rows;
  for (const Result& result : report.results) rows += coverage_row(result);
  constexpr std::string_view head =
      "<th>Subject</th><th>Target</th><th>Cases</th><th>Calls</th><th>Largest history</th>"
      "<th>PTX edges</th><th>Retry depth</th><th>Combinations</th><th>Kept</th>";
  return html + class_tables(total) +
         fmt::format("<details{}><summary>By result</summary>{}</details>",
                     report.results.size() <= most_open_rows ? " open" : "",
                     scrolling_table("coverage", head, rows));
}

std::string remarks(const Report& report) {
  std::string html;
  const auto notice = [&](Verdict verdict, const std::string& text) {
    html += fmt::format(R"(<p class="notice {}">{}</p>)", name_of(verdict), escaped(text));
  };
  for (const std::string& error : report.errors) notice(Verdict::error, error);
  for (const std::string& gap : gaps_of(report)) notice(Verdict::inconclusive, gap);

  std::string notes;
  for (const std::string& note : report.notes)
    notes += R"(<p class="quiet">)" + escaped(note) + "</p>";
  if (report.notes.size() <= most_open_notes) return html + notes;
  return html + fmt::format("<details><summary>{}</summary>{}</details>",
                            counted(report.notes.size(), "note"), notes);
}

std::string headline(const Report& report) {
  std::uint64_t cases = 0;
  std::uint64_t calls = 0;
  for (const Result& result : report.results) {
    cases += result.cases;
    calls += result.operations;
  }
  return fmt::format(
      R"(<h1>atomcheck <span class="badge {0}">{0}</span></h1><p>{1}; {2}, {3}{4}</p>)",
      name_of(verdict_of(report)), tally_of(report), counted(cases, "case"), counted(calls, "call"),
      report.shards.size() > 1 ? " in " + counted(report.shards.size(), "shard") : "");
}

}  // namespace

std::string html_page(const Report& report, const Style& style) {
  const Problems problems = problems_of(report, style);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>atomcheck: {}</title><style>{}</style></head><body>
{}{}
{}{}{}{}
</body></html>
)",
                     name_of(verdict_of(report)), style_sheet, headline(report), remarks(report),
                     report.results.empty() ? "" : matrix(report, problems),
                     problems.html.empty() ? "" : "<h2>What went wrong</h2>\n", problems.html,
                     coverage_section(report));
}

}  // namespace atomcheck::report
