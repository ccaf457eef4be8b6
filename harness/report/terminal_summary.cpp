#include "report/terminal_summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "report/digest.h"
#include "report/text.h"

namespace atomcheck::report {
namespace {

// Together they keep the summary within 40 lines.
constexpr std::size_t most_fault_groups = 7;
constexpr std::size_t most_error_lines = 12;
constexpr std::size_t most_reason_groups = 2;

// As much of the text as fits a line after the indent.
void one_line(Page& page, std::string_view text, std::size_t indent) {
  const std::vector<std::string> lines = wrapped(text, Page::width - indent - 4);
  if (lines.empty()) return;
  page.line(std::string(indent, ' ') + lines.front() + (lines.size() > 1 ? " ..." : ""));
}

std::string subjects_in(const Group& group) {
  return fmt::format("{}{}{}: {}", counted(group.subjects.size(), "subject"),
                     group.targets.empty() ? "" : " on ", fmt::join(group.targets, ", "),
                     fmt::join(group.subjects, ", "));
}

// Prints the heading, and returns the groups that there is room for.
std::span<const Group> open_list(Page& page, std::string_view heading,
                                 const std::vector<Group>& groups, std::size_t most) {
  if (groups.size() > most) {
    page.line(fmt::format("{} (the largest {} of {} groups; all are above)", heading, most,
                          groups.size()));
  } else if (!groups.empty()) {
    page.line(heading);
  }
  return std::span(groups).first(std::min(groups.size(), most));
}

void print_faults(Page& page, const std::vector<Group>& faults) {
  for (const Group& group : open_list(page, "Faults", faults, most_fault_groups)) {
    const std::string source = short_source(group.source);
    one_line(page,
             fmt::format("{}{}{} in {}", source, source.empty() ? "" : ": ",
                         fmt::join(group.kinds, ", "), subjects_in(group)),
             2);
    one_line(page, group.text, 4);
  }
}

Page in_full(Page page, const std::vector<Group>& errors) {
  for (const Group& group : errors) {
    page.reason(group.text, 2);
    page.paragraph("This stops " + subjects_in(group), 2);
  }
  return page;
}

}  // namespace

bool has_several_subjects(const Report& report) {
  return std::ranges::adjacent_find(report.results, std::not_equal_to(), &Result::subject) !=
         report.results.end();
}

void print_summary(Page& page, const Report& report) {
  const std::vector<Group> errors = reason_groups(report, Verdict::error);
  const std::size_t error_lines = std::ranges::count(in_full(Page(false), errors).take(), '\n');
  const bool errors_fit = error_lines <= most_error_lines || !has_several_subjects(report);
  const auto print_errors = [&] {
    if (errors.empty()) return;
    page.line("Errors");
    page = in_full(std::move(page), errors);
  };

  if (!errors_fit) {
    print_errors();
    page.blank_line();
  }
  if (has_several_subjects(report)) print_faults(page, fault_groups(report));
  if (errors_fit) {
    print_errors();
  } else {
    for (const Group& group : open_list(page, "Errors", errors, most_error_lines / 3)) {
      one_line(page, subjects_in(group), 2);
      one_line(page, group.text, 4);
    }
  }
  if (!has_several_subjects(report)) return;
  const std::vector<Group> doubts = reason_groups(report, Verdict::inconclusive);
  for (const Group& group : open_list(page, "Inconclusive", doubts, most_reason_groups)) {
    one_line(page, subjects_in(group), 2);
    one_line(page, group.text, 4);
  }
}

}  // namespace atomcheck::report
