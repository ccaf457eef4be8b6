#include "scan/account.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/names.h"
#include "probe/included_files.h"
#include "report/text.h"

namespace atomcheck::scan {
namespace {

struct Tried {
  const Attempt* attempt;
  const Surveyed* result;
};

class Accountant {
 public:
  Accountant(std::span<const Attempt> attempts, std::span<const Surveyed> results,
             const ObstacleMap& obstacles)
      : obstacles_(obstacles) {
    for (std::size_t at = 0; at < attempts.size(); ++at) {
      tried_[attempts[at].declared].push_back({&attempts[at], &results[at]});
      checked_lines_.insert(results[at].lines.begin(), results[at].lines.end());
    }
  }

  Discovery account(std::span<const Source> sources) && {
    found_.files_read = sources.size();
    for (const Source& source : sources) {
      if (source.obstacle) {
        found_.unchecked.push_back({source.file, source.obstacle_line, "", *source.obstacle});
      }
      for (const DeclaredFunction& declared : source.functions) add(declared);
    }
    return std::move(found_);
  }

 private:
  void add(const DeclaredFunction& declared) {
    const Function& function = declared.function;
    const std::size_t before = found_.subjects.size();
    for (const auto& [attempt, result] : tried_[&declared]) {
      if (const auto* subject = std::get_if<Subject>(&result->outcome)) add(*subject, function);
    }
    const bool has_subjects = found_.subjects.size() > before;
    if (has_subjects) ++found_.functions;
    // A helper is checked through the subjects that call it.
    const bool is_checked = has_subjects || has_line_among(function, checked_lines_);

    const std::size_t listed = found_.unchecked.size();
    for (const auto& [attempt, result] : tried_[&declared]) {
      const bool is_guess = attempt->candidate.guess != Guess::none;
      if (is_guess && (is_checked || found_.unchecked.size() > listed)) continue;
      if (!is_checked || has_subjects) list_failure(function, attempt->candidate, *result);
    }
    const auto obstacle = obstacles_.find(&declared);
    if (is_checked || obstacle == obstacles_.end() || !tried_[&declared].empty()) return;
    // One that only calls an update has no atomic of its own to answer for.
    if (function.holds_atomic || (says_atomic(qualified_name(function)) && !function.is_kernel)) {
      list(function, qualified_name(function), obstacle->second);
    }
  }

  void add(Subject subject, const Function& function) {
    const std::string plain = subject.name;
    const std::string file = std::filesystem::path(function.file).filename();
    for (int number = 1; !names_.insert(subject.name).second; ++number) {
      subject.name =
          fmt::format("{} in {}{}", plain, file, number > 1 ? fmt::format(" ({})", number) : "");
    }
    found_.subjects.push_back(std::move(subject));
  }

  void list_failure(const Function& function, const Candidate& candidate, const Surveyed& result) {
    if (const auto* obstacle = std::get_if<Obstacle>(&result.outcome)) {
      list(function, candidate.name, *obstacle);
    }
    if (const auto* failure = std::get_if<DoesNotCompile>(&result.outcome)) {
      const bool is_an_atomic = function.holds_atomic || says_atomic(qualified_name(function));
      if (!is_an_atomic && candidate.guess != Guess::none) return;
      list(function, candidate.name, {"the call does not compile: " + failure->error, "--call"});
    }
    for (const auto& [arch, reason] : result.left_out) {
      list(function, fmt::format("{} on {}", candidate.name, name_of(arch)), {reason, ""});
    }
  }

  void list(const Function& function, std::string what, Obstacle obstacle) {
    found_.unchecked.push_back(
        {function.file, function.line, std::move(what), std::move(obstacle)});
  }

  const ObstacleMap& obstacles_;
  std::map<const DeclaredFunction*, std::vector<Tried>> tried_;
  SourceLines checked_lines_;
  std::set<std::string> names_;
  Discovery found_;
};

}  // namespace

Discovery account_for(std::span<const Source> sources, std::span<const Attempt> attempts,
                      std::span<const Surveyed> results, const ObstacleMap& obstacles) {
  return Accountant(attempts, results, obstacles).account(sources);
}

std::vector<std::string> notes_on(const Discovery& found, const std::filesystem::path& directory) {
  std::vector<std::string> notes;
  for (const auto& [file, line, what, obstacle] : found.unchecked) {
    const std::filesystem::path shown =
        probe::is_under(file, directory) ? file.lexically_relative(directory) : file;
    notes.push_back(fmt::format("not checked: {}:{}: {}{}{}", shown.string(), line,
                                what.empty() ? "" : what + ": ", obstacle.reason,
                                obstacle.option.empty() ? "" : "; use " + obstacle.option));
  }
  notes.push_back(fmt::format("scanned {}, {} of them with atomics: {} from {}; {} not checked",
                              report::counted(found.files, "file"), found.files_read,
                              report::counted(found.subjects.size(), "subject"),
                              report::counted(found.functions, "function"),
                              report::counted(found.unchecked.size(), "place")));
  return notes;
}

}  // namespace atomcheck::scan
