#include "results/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "codec/report_file.h"
#include "results/relocate.h"
#include "results/save.h"
#include "support/error.h"

namespace atomcheck::results {
namespace {

namespace fs = std::filesystem;

template <typename Item>
void add_new(std::vector<Item>& items, const std::vector<Item>& others) {
  for (const Item& other : others) {
    if (std::ranges::count(items, other) == 0) items.push_back(other);
  }
}

// Two manifests may give different atomics the same name.
bool is_same_finding(const Finding& left, const Finding& right) {
  const auto code_of = [](const Finding& finding) {
    const Subject& subject = finding.example->subject;
    return std::tuple(subject.header.filename(), subject.call, subject.type);
  };
  return left.kind == right.kind &&
         (!left.example || !right.example || code_of(left) == code_of(right));
}

// A failure first, then one that replays without a GPU, then the smaller.
auto rank_of(const Finding& finding) {
  const bool is_simulated = finding.example && finding.example->engine == Engine::sim;
  const std::size_t calls = finding.example ? finding.example->input.calls.size() : SIZE_MAX;
  return std::tuple(!finding.fails(), !is_simulated, calls);
}

void add_result(Result& total, Result part) {
  if (part.verdict > total.verdict || (part.verdict == total.verdict && total.reason.empty())) {
    total.verdict = part.verdict;
    total.reason = part.reason;
    total.obligations = part.obligations;
  }
  if (total.proof_limit.empty()) total.proof_limit = part.proof_limit;
  if (!total.nan_rule) total.nan_rule = part.nan_rule;
  total.cases += part.cases;
  total.operations += part.operations;
  add_run(total.coverage, part.coverage);
  if (total.tested.empty()) total.tested = part.tested;
  add_new(total.warnings, part.warnings);
  add_new(total.assumptions, part.assumptions);
  for (Finding& finding : part.findings) {
    const auto same = std::ranges::find_if(
        total.findings, [&](const Finding& other) { return is_same_finding(finding, other); });
    if (same == total.findings.end()) {
      total.findings.push_back(std::move(finding));
    } else if (rank_of(finding) < rank_of(*same)) {
      *same = std::move(finding);
    }
  }
}

// A fleet may number its shards across its targets and manifests, or give each a whole set. Either
// way, each number of a set comes equally often.
std::vector<Shard> shards_missing_from(const std::vector<Shard>& shards) {
  std::map<unsigned, std::vector<unsigned>> times_by_count;
  for (const Shard& shard : shards) {
    std::vector<unsigned>& times = times_by_count[shard.count];
    times.resize(shard.count);
    ++times[shard.index - 1];
  }
  std::vector<Shard> missing;
  for (const auto& [count, times] : times_by_count) {
    for (unsigned index = 1; index <= count; ++index) {
      if (times[index - 1] < std::ranges::max(times)) missing.push_back({index, count});
    }
  }
  return missing;
}

class Merger {
 public:
  void add(const fs::path& file) {
    Report part = codec::read_report(file);
    if (!files_.insert(fs::canonical(file)).second) return;
    if (part.results.empty() && part.errors.empty() && part.gaps.empty()) {
      part.gaps.push_back(fmt::format("{} holds no results", file.string()));
    }
    merged_.seed = files_.size() == 1 || merged_.seed == part.seed ? part.seed : std::nullopt;
    for (std::string& error : part.errors) error = fmt::format("{}: {}", file.string(), error);
    add_new(merged_.errors, part.errors);
    add_new(merged_.notes, part.notes);
    add_new(merged_.gaps, part.gaps);
    add_new(merged_.shards, part.shards);
    add_new(merged_.left_out, part.left_out);

    relocate(part);
    for (Result& result : part.results) {
      const auto [place, is_new] = places_.try_emplace(
          {result.subject, result.arch, result.engine, result.device}, merged_.results.size());
      if (is_new) {
        merged_.results.push_back(std::move(result));
      } else {
        add_result(merged_.results[place->second], std::move(result));
      }
    }
  }

  void add_error(const std::string& message) { merged_.errors.push_back(message); }

  Report finish() && {
    std::ranges::sort(merged_.shards);
    merged_.missing_shards = shards_missing_from(merged_.shards);
    std::erase_if(merged_.left_out, [&](const std::string& subject) {
      return std::ranges::count(merged_.results, subject, &Result::subject) > 0;
    });
    merged_.missing_subjects = merged_.left_out;
    return std::move(merged_);
  }

 private:
  Report merged_;
  std::set<fs::path> files_;
  std::map<std::tuple<std::string, Arch, Engine, std::string>, std::size_t> places_;
};

}  // namespace

Report merge(std::span<const fs::path> files, const fs::path& case_folder) {
  Merger merger;
  for (const fs::path& file : files) {
    try {
      merger.add(file);
    } catch (const UserError& error) {
      merger.add_error(error.what());
    }
  }
  Report report = std::move(merger).finish();
  save_cases(report, case_folder, false);
  return report;
}

}  // namespace atomcheck::results
