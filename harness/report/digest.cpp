#include "report/digest.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "model/names.h"

namespace atomcheck::report {
namespace {

class Grouping {
 public:
  void add(const std::string& key, Group first, const Result& result, std::string_view kind = "") {
    const auto [place, is_new] = places_.try_emplace(key, groups_.size());
    if (is_new) groups_.push_back(std::move(first));
    Group& group = groups_[place->second];
    mention(group.kinds, kind);
    mention(group.subjects, result.subject);
    if (result.arch != Arch()) mention(group.targets, name_of(result.arch));
  }

  std::vector<Group> largest_first() && {
    std::ranges::stable_sort(groups_, std::greater(),
                             [](const Group& group) { return group.subjects.size(); });
    return std::move(groups_);
  }

 private:
  static void mention(std::vector<std::string>& list, std::string_view item) {
    if (!item.empty() && std::ranges::count(list, item) == 0) list.emplace_back(item);
  }

  std::map<std::string, std::size_t> places_;
  std::vector<Group> groups_;
};

}  // namespace

std::string source_of(const Result& result, const Finding& finding) {
  if (finding.example) {
    const std::string_view stopped_at = source_of_ending(finding.example->observed);
    if (!stopped_at.empty()) return std::string(stopped_at);
    // The atomic instruction that ran is where a maintainer starts to read.
    for (const TraceLine& step : finding.example->trace | std::views::reverse) {
      if (std::ranges::count(result.tested, step.source, &TestedInstruction::source) > 0) {
        return step.source;
      }
    }
  }
  if (!result.tested.empty()) return result.tested.front().source;
  const bool has_steps = finding.example && !finding.example->trace.empty();
  return has_steps ? finding.example->trace.back().source : "";
}

std::vector<Group> fault_groups(const Report& report) {
  Grouping faults;
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      if (!finding.fails()) continue;
      const std::string source = source_of(result, finding);
      faults.add(source + '\n' + finding.likely_cause, {source, finding.likely_cause}, result,
                 name_of(finding.kind));
    }
  }
  return std::move(faults).largest_first();
}

std::vector<Group> reason_groups(const Report& report, Verdict verdict) {
  Grouping reasons;
  for (const Result& result : report.results) {
    if (result.verdict != verdict || result.reason.empty()) continue;
    // The first line of a compile error names the target, and the rest is the compiler's.
    const std::string key = result.reason.substr(result.reason.find('\n') + 1);
    reasons.add(key, {.text = result.reason}, result);
  }
  return std::move(reasons).largest_first();
}

}  // namespace atomcheck::report
