#include "scan/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "manifest/manifest_file.h"
#include "manifest/manifest_text.h"
#include "model/names.h"
#include "report/text.h"
#include "results/verdict.h"
#include "scan/tree.h"
#include "scan/type_text.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using manifest::Entry;

constexpr std::string_view opening_comment =
    "# The atomics that `atomcheck scan` found, each with what it does today. `atomcheck check` "
    "on\n"
    "# this file fails when that changes. Your edits are kept when a scan writes it again.\n";
constexpr std::string_view record_comment =
    "# What scans have written, so that the next one can tell your edits and deletions:";
constexpr std::string_view record_mark = "#scan ";
constexpr std::size_t records_per_line = 6;

KindSet all_faults() {
  KindSet faults;
  for (const Kind kind : every<Kind>()) {
    if (!is_caveat(kind)) faults.insert(kind);
  }
  return faults;
}

std::string short_hash(std::string_view text, std::size_t digits) {
  return hash_text(text).substr(0, digits);
}

std::string key_of(const Subject& subject) {
  return short_hash(
      fmt::format("{} {} {}", subject.header.filename().string(), subject.call, subject.type), 8);
}

std::string expect_hash(const Subject& subject) {
  const bool has_one = subject.expect || !subject.expect_on.empty();
  return short_hash(has_one ? manifest::expect_entry(subject).second : "", 6);
}

bool opens_subject(std::string_view text) {
  return trim(text).starts_with("[[");
}

// A table like [subject.expect] belongs to the subject before it.
bool opens_table(std::string_view line) {
  const std::vector<std::string_view> words = words_in(line);
  if (!trim(line).starts_with('[') || words.empty()) return false;
  return opens_subject(line) ? words.front().starts_with("subject") : words.front() == "defaults";
}

// Nothing if the result settles nothing.
std::optional<Expectation> outcome_of(const Result& result) {
  if (result.verdict == Verdict::error) {
    if (!result.code_is_rejected) return std::nullopt;
    return Expectation{.compile_error = true};
  }
  if (result.verdict == Verdict::inconclusive) return std::nullopt;
  Expectation outcome;
  for (const Finding& finding : result.findings) {
    if (finding.fails() && !is_caveat(finding.kind)) outcome.kinds.insert(finding.kind);
  }
  outcome.kinds = results::without_implied(outcome.kinds);
  const bool has_fault = !outcome.kinds.empty();
  for (const Finding& finding : result.findings) {
    const bool shows_alone = finding.example && is_solo(finding.example->input, Collective::none);
    const bool is_steady = finding.kind == Kind::needs_padding || (shows_alone && !has_fault);
    if (is_caveat(finding.kind) && (is_steady || finding.fails()))
      outcome.kinds.insert(finding.kind);
  }
  return outcome;
}

// Returns whether every target of the subject was settled. The simulator speaks for a target, so
// that the manifest also holds on a machine with no GPU.
bool expect_as_reported(Subject& subject, const Report& report) {
  std::map<Arch, std::optional<Expectation>> outcomes;
  for (const Result& result : report.results) {
    if (result.subject != subject.name) continue;
    if (result.engine == Engine::sim || !outcomes.contains(result.arch)) {
      outcomes[result.arch] = outcome_of(result);
    }
  }
  const auto is_open = [](const auto& it) { return !it.second; };
  if (outcomes.empty() || std::ranges::any_of(outcomes, is_open)) return false;
  subject.expect = outcomes.rbegin()->second;
  std::erase_if(subject.expect_on, [&](const auto& it) { return outcomes.contains(it.first); });
  for (const auto& [arch, outcome] : outcomes) {
    if (outcome != subject.expect) subject.expect_on[arch] = outcome.value();
  }
  return true;
}

std::string lines_for(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) text += manifest::line_of(entry) + '\n';
  return text;
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& file) : file_(normal_path(file)) {
  std::error_code ignored;
  const std::string text = std::filesystem::exists(file_, ignored) ? read_file(file_) : "";
  if (trim(text).empty()) return;
  const std::vector<Subject> all =
      manifest::parse_manifest(text, file_, manifest::Headers::optional);
  tables_.emplace_back();
  for (const std::string_view line : lines_of(without_bom(text))) {
    if (line.starts_with(record_mark)) {
      const std::vector<std::string_view> words = words_in(line);
      for (std::size_t at = 1; at + 1 < words.size(); at += 2)
        written_.emplace(words[at], words[at + 1]);
    } else if (line != record_comment) {
      if (opens_table(line)) tables_.emplace_back();
      tables_.back().text.append(line).append("\n");
    }
  }
  std::string defaults;
  for (const Table& table : tables_) defaults += opens_subject(table.text) ? "" : table.text;
  // Names are made unique over the whole file, so a table alone only gives its number of subjects.
  auto next = all.begin();
  for (Table& table : tables_) {
    if (!opens_subject(table.text)) continue;
    const auto count = std::ssize(
        manifest::parse_manifest(defaults + table.text, file_, manifest::Headers::optional));
    table.subjects.assign(next, next + count);
    next += count;
  }
}

std::vector<Subject> Baseline::merged_with(const std::vector<Subject>& found) {
  for (const Subject& subject : found) {
    const auto is_it = [&](const Subject& listed) {
      const bool is_alike = listed.call == subject.call &&
                            listed.semantics.format == subject.semantics.format &&
                            listed.header.filename() == subject.header.filename();
      const bool is_other_type = listed.type != subject.type && written_.contains(key_of(listed));
      return listed.name == subject.name || (is_alike && !is_other_type);
    };
    const auto table = std::ranges::find_if(
        tables_, [&](const Table& it) { return std::ranges::any_of(it.subjects, is_it); });
    if (table != tables_.end()) {
      table->key = key_of(subject);
    } else if (!written_.contains(key_of(subject))) {
      added_.push_back(subject);
    }
  }
  std::vector<Subject> merged;
  for (const Table& table : tables_)
    merged.insert(merged.end(), table.subjects.begin(), table.subjects.end());
  for (Subject& subject : merged) {
    subject.expect.reset();
    subject.expect_on.clear();
  }
  merged.insert(merged.end(), added_.begin(), added_.end());
  return merged;
}

// What most subjects share goes into the defaults.
std::string Baseline::head_for_new_file() const {
  std::map<Entry, std::size_t> uses;
  for (const Subject& subject : added_) {
    for (const Entry& entry : manifest::source_entries(subject, file_.parent_path())) ++uses[entry];
  }
  std::vector<Entry> defaults;
  for (const auto& [entry, count] : uses) {
    if (2 * count > added_.size() && entry.second != "[]") defaults.push_back(entry);
  }
  return fmt::format(
      "{}\n[defaults]\n{}# A subject that is known to fail must not gain one of these.\n{}",
      opening_comment, lines_for(defaults),
      lines_for({manifest::kinds_entry("deny", all_faults())}));
}

std::string Baseline::table_for(const Subject& subject) const {
  std::string defaults;
  for (const Table& table : tables_) defaults += opens_subject(table.text) ? "" : table.text;
  std::vector<Entry> entries = manifest::call_entries(subject);
  for (const Entry& entry : manifest::source_entries(subject, file_.parent_path())) {
    const bool is_default = contains(defaults, '\n' + manifest::line_of(entry));
    const bool is_needless = entry.second == "[]" && !contains(defaults, '\n' + entry.first + " =");
    if (!is_default && !is_needless) entries.push_back(entry);
  }
  if (subject.expect) entries.push_back(manifest::expect_entry(subject));
  return "[[subject]]\n" + lines_for(entries);
}

// Returns whether the table changed.
bool Baseline::renew(Table& table, const Report& report) {
  if (table.subjects.size() != 1) return false;
  Subject& subject = table.subjects.front();
  auto record = written_.find(key_of(subject));
  if (record == written_.end()) record = written_.find(table.key);
  if (record == written_.end() || record->second != expect_hash(subject)) return false;

  const bool had_one = subject.expect.has_value();
  const std::string before = had_one ? manifest::line_of(manifest::expect_entry(subject)) : "";
  if (!contains(table.text, '\n' + before) || !expect_as_reported(subject, report)) return false;
  const std::string after = manifest::line_of(manifest::expect_entry(subject));
  if (had_one) {
    table.text = boost::replace_all_copy(table.text, '\n' + before, '\n' + after);
  } else {
    table.text.insert(table.text.find('\n') + 1, after + '\n');
  }
  record->second = expect_hash(subject);
  return after != before;
}

std::vector<std::string> Baseline::write(const Report& report) {
  if (tables_.empty() && added_.empty())
    return {fmt::format("{} is not written, as it would be empty", file_.filename().string())};
  if (tables_.empty()) tables_.push_back({head_for_new_file()});
  std::size_t renewed = 0;
  std::string text;
  for (Table& table : tables_) {
    renewed += renew(table, report) ? 1 : 0;
    text += table.text;
  }
  text.resize(text.find_last_not_of('\n') + 1);
  text += '\n';

  std::vector<std::string> notes;
  for (Subject& subject : added_) {
    if (!expect_as_reported(subject, report)) {
      notes.push_back(
          fmt::format("{} has no verdict, so it is written with no `expect`", subject.name));
    }
    written_[key_of(subject)] = expect_hash(subject);
    text += '\n' + table_for(subject);
  }
  if (!written_.empty()) text += fmt::format("\n{}", record_comment);
  std::size_t count = 0;
  for (const auto& [key, expect] : written_) {
    text += count++ % records_per_line == 0 ? fmt::format("\n{}", record_mark) : " ";
    text += fmt::format("{}-{}", key, expect);
  }
  write_file(file_, written_.empty() ? text : text + '\n');
  notes.push_back(fmt::format("wrote {}: {} added, {} with a new `expect`",
                              file_.filename().string(), report::counted(added_.size(), "subject"),
                              renewed));
  return notes;
}

}  // namespace atomcheck::scan
