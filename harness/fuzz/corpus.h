// The folder in which fuzzing keeps failures and the cases that reached something new. Threads and
// processes may share one: files are replaced whole, under a lock on the folder.
#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "engine/target.h"
#include "model/report.h"

namespace atomcheck::fuzz {

struct SavedFailure {
  std::filesystem::path file;
  Counterexample example;
};

// A file that cannot be read is left as it is, and is one of the errors. A file that cannot be
// written is a UserError.
class Corpus {
 public:
  // Reads the case files at any depth, whoever saved them.
  explicit Corpus(std::filesystem::path folder);

  // Those of the same call and claims, from any target.
  std::vector<const SavedFailure*> failures_of(const Subject& subject) const;

  // Those, and the small ones of any subject with its format and op, so that none is left behind
  // when a header or a function is renamed.
  std::vector<const SavedFailure*> failures_to_run_on(const Subject& subject) const;

  // Saves it in the one file for this subject, target and kind, unless that holds as good a case.
  std::filesystem::path keep_failure(const Counterexample& example) const;

  std::vector<KeptCase> kept(const engine::Target& target, Space space);

  // Adds `cases` to the file, and takes out the others whose hashes are `known`. Whatever else is
  // there came from another process, and stays.
  void keep(const engine::Target& target, Space space, std::vector<KeptCase> cases,
            const std::set<std::uint64_t>& known);

  void report_errors(Report& report) const;

 private:
  std::filesystem::path collection_file(const engine::Target& target, Space space) const;
  std::optional<std::vector<KeptCase>> read_kept(const std::filesystem::path& file);

  std::filesystem::path folder_;
  std::vector<SavedFailure> failures_;
  std::vector<Collection> added_collections_;  // those outside the folder that fuzzing writes
  mutable std::mutex mutex_;
  std::set<std::string> errors_;
};

}  // namespace atomcheck::fuzz
