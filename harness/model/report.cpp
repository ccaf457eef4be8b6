#include "model/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace atomcheck {

void add_run(Coverage& total, const Coverage& run) {
  for (const auto& [name, cases] : run.classes) total.classes[name] += cases;
  for (const auto count : {&Coverage::contended, &Coverage::sensitive, &Coverage::undecided,
                           &Coverage::schedules, &Coverage::retries}) {
    total.*count += run.*count;
  }
  for (const auto reach : {&Coverage::largest_history, &Coverage::edges, &Coverage::edges_reached,
                           &Coverage::retry_depth, &Coverage::combinations, &Coverage::kept}) {
    total.*reach = std::max(total.*reach, run.*reach);
  }
}

std::vector<std::string> gaps_of(const Report& report) {
  std::vector<std::string> gaps = report.gaps;
  for (const Shard& shard : report.missing_shards) {
    gaps.push_back(fmt::format("the report of shard {}/{} is missing", shard.index, shard.count));
  }
  for (const std::string& subject : report.missing_subjects) {
    gaps.push_back(fmt::format("{} ran on no target; add a run for one that it lists", subject));
  }
  return gaps;
}

Verdict verdict_of(const Report& report) {
  const bool is_whole = !report.results.empty() && gaps_of(report).empty();
  Verdict verdict = is_whole ? Verdict::pass : Verdict::inconclusive;
  if (!report.errors.empty()) verdict = Verdict::error;
  for (const Result& result : report.results) verdict = std::max(verdict, result.verdict);
  return verdict;
}

}  // namespace atomcheck
