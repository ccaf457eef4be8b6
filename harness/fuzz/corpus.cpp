#include "fuzz/corpus.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "codec/case_file.h"
#include "fuzz/case_sampler.h"
#include "model/names.h"
#include "results/save.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/hash.h"

namespace atomcheck::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view failures_folder = "failures";
constexpr std::string_view kept_folder = "kept";

// A larger case might spend a slower subject's whole budget.
constexpr std::size_t most_borrowed_calls = 64;

// Held until the descriptor closes, which the kernel sees to if the process is killed.
Descriptor lock_corpus(const fs::path& folder) {
  std::error_code cause;
  fs::create_directories(folder, cause);
  Descriptor lock(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (cause || lock.get() < 0 || TEMP_FAILURE_RETRY(flock(lock.get(), LOCK_EX)) != 0) {
    throw UserError(fmt::format("cannot use {} as the corpus: {}; name another with --corpus",
                                folder.string(), cause ? cause.message() : std::strerror(errno)));
  }
  return lock;
}

// Every writer holds the lock, so the drafts that its holder sees are those of a killed process.
void remove_drafts(const fs::path& folder) {
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(folder, absent)) {
    if (file.extension() == ".part") fs::remove(file, absent);
  }
}

// All that decides which cases a subject must handle, and nothing that changes with a move.
std::uint64_t claims_of(const Subject& subject) {
  const Semantics& semantics = subject.semantics;
  return hash_bytes(fmt::format("{}\n{}\n{}\n{} {} {} {}", subject.header.filename().string(),
                                subject.call, subject.type, name_of(semantics.format),
                                name_of(semantics.op), name_of(semantics.collective),
                                semantics.finite_values));
}

bool takes_same_cases(const Subject& left, const Subject& right) {
  const auto inputs_of = [](const Semantics& semantics) {
    return std::tuple(semantics.format, semantics.op, semantics.collective, semantics.finite_values,
                      semantics.fields, semantics.operand);
  };
  return inputs_of(left.semantics) == inputs_of(right.semantics);
}

std::string file_stem(const Subject& subject, const Arch& arch, std::string_view aspect) {
  return fmt::format("{}-{}-{}-{:08x}", results::stem_of(subject.name), name_of(arch), aspect,
                     mix(claims_of(subject), hash_bytes(subject.name)) >> 32);
}

// One that the simulator showed can be replayed anywhere.
bool is_as_good(const Counterexample& old, const Counterexample& example) {
  const auto rank = [](const Counterexample& one) {
    return std::pair(one.engine != Engine::sim, one.input.calls.size());
  };
  const bool is_current = old.ptx_hash == example.ptx_hash && fs::exists(old.subject.header) &&
                          old.subject.deny == example.subject.deny &&
                          old.subject.allow == example.subject.allow;
  return is_current && rank(old) <= rank(example);
}

std::optional<Counterexample> case_if_readable(const fs::path& file) {
  try {
    return codec::read_case(file);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace

Corpus::Corpus(fs::path folder) : folder_(std::move(folder)) {
  const Descriptor lock = lock_corpus(folder_);
  remove_drafts(folder_ / failures_folder);
  remove_drafts(folder_ / kept_folder);
  for (const fs::path& file : codec::case_files_under(folder_)) {
    try {
      if (!codec::is_collection(file)) {
        failures_.push_back({file, codec::read_case(file)});
      } else if (file.parent_path() != folder_ / kept_folder) {
        added_collections_.push_back(codec::read_collection(file));
      }
    } catch (const UserError& error) {
      errors_.insert(error.what());
    }
  }
}

std::vector<const SavedFailure*> Corpus::failures_of(const Subject& subject) const {
  std::vector<const SavedFailure*> failures;
  for (const SavedFailure& saved : failures_) {
    if (claims_of(saved.example.subject) == claims_of(subject)) failures.push_back(&saved);
  }
  return failures;
}

std::vector<const SavedFailure*> Corpus::failures_to_run_on(const Subject& subject) const {
  std::vector<const SavedFailure*> failures;
  for (const SavedFailure& saved : failures_) {
    const Counterexample& example = saved.example;
    if (!takes_same_cases(example.subject, subject)) continue;
    if (example.input.calls.size() <= most_borrowed_calls ||
        claims_of(example.subject) == claims_of(subject)) {
      failures.push_back(&saved);
    }
  }
  return failures;
}

fs::path Corpus::keep_failure(const Counterexample& example) const {
  const Descriptor lock = lock_corpus(folder_);
  // A file that cannot be read keeps its place, and the case goes beside it.
  for (std::string stem = file_stem(example.subject, example.arch, name_of(example.violation.kind));
       ; stem += "-new") {
    fs::path file = folder_ / failures_folder / (stem + ".json");
    const std::optional<Counterexample> old = case_if_readable(file);
    if (!old && fs::exists(file)) continue;
    if (!old || !is_as_good(*old, example)) codec::write_case(file, example);
    return file;
  }
}

fs::path Corpus::collection_file(const engine::Target& target, Space space) const {
  return folder_ / kept_folder /
         file_stem(target.subject, target.arch, name_of(space)).append(codec::collection_suffix);
}

std::optional<std::vector<KeptCase>> Corpus::read_kept(const fs::path& file) {
  try {
    return fs::exists(file) ? codec::read_collection(file).cases : std::vector<KeptCase>();
  } catch (const UserError& error) {
    const std::scoped_lock lock(mutex_);
    errors_.insert(error.what());
    return std::nullopt;
  }
}

std::vector<KeptCase> Corpus::kept(const engine::Target& target, Space space) {
  std::vector<KeptCase> cases =
      read_kept(collection_file(target, space)).value_or(std::vector<KeptCase>());
  for (const Collection& collection : added_collections_) {
    if (!takes_same_cases(collection.subject, target.subject)) continue;
    std::ranges::copy(collection.cases, std::back_inserter(cases));
  }
  return cases;
}

void Corpus::keep(const engine::Target& target, Space space, std::vector<KeptCase> cases,
                  const std::set<std::uint64_t>& known) {
  const fs::path file = collection_file(target, space);
  const Descriptor lock = lock_corpus(folder_);
  std::optional<std::vector<KeptCase>> old = read_kept(file);
  if (!old) return;
  for (KeptCase& kept : *old) {
    if (!known.contains(hash_of(kept.input))) cases.push_back(std::move(kept));
  }
  Collection collection{target.subject, target.arch, std::move(cases)};
  collection.subject.spaces = {space};
  codec::write_collection(file, collection);
}

void Corpus::report_errors(Report& report) const {
  const std::scoped_lock lock(mutex_);
  report.errors.insert(report.errors.end(), errors_.begin(), errors_.end());
}

}  // namespace atomcheck::fuzz
