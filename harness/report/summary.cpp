#include "report/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/names.h"
#include "report/text.h"

namespace atomcheck::report {

std::string place_of(const Result& result) {
  const std::string_view device = result.device.empty() ? name_of(result.engine) : result.device;
  return fmt::format("{}{}", result.arch == Arch() ? "" : name_of(result.arch) + " on ", device);
}

std::string tally_of(const Report& report) {
  std::vector<std::string> parts;
  for (const Verdict verdict : every<Verdict>()) {
    const auto count = std::ranges::count(report.results, verdict, &Result::verdict);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (parts.empty()) parts.emplace_back("nothing was run");
  if (!gaps_of(report).empty()) parts.emplace_back("some work was not done");
  return fmt::format("{}{}", fmt::join(parts, ", "),
                     report.seed ? fmt::format(" (--seed {})", *report.seed) : "");
}

Coverage total_coverage(const Report& report) {
  Coverage total;
  for (const Result& result : report.results) add_run(total, result.coverage);
  for (const auto reach :
       {&Coverage::edges, &Coverage::edges_reached, &Coverage::combinations, &Coverage::kept}) {
    total.*reach = 0;
    for (const Result& result : report.results) total.*reach += result.coverage.*reach;
  }
  return total;
}

std::vector<std::string> coverage_sentences(const Coverage& total) {
  std::vector<std::string> sentences{fmt::format(
      "{} with contention, {} of them such that any lost call would show, {} undecided; {} of tiny "
      "races; {} simulated retries; largest history {}",
      counted(total.contended, "case"), with_commas(total.sensitive), with_commas(total.undecided),
      counted(total.schedules, "schedule"), with_commas(total.retries),
      counted(total.largest_history, "call"))};
  if (total.kept == 0) return sentences;
  sentences.push_back(fmt::format(
      "reached {} of {}, a retry depth of {}, and {} of value, offset and contention; {} kept",
      with_commas(total.edges_reached), counted(total.edges, "PTX edge"),
      with_commas(total.retry_depth), counted(total.combinations, "combination"),
      counted(total.kept, "case")));
  return sentences;
}

}  // namespace atomcheck::report
