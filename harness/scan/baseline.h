// A manifest of what a scan found, with today's outcomes under `expect`. Written again, it keeps
// its text: new subjects are added, and only the `expect` lines that a scan wrote are renewed.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::scan {

class Baseline {
 public:
  // Reads the manifest if there is one. Throws UserError if that is not valid.
  explicit Baseline(const std::filesystem::path& file);

  // The manifest's subjects as the user has them, and then the found ones that it never held.
  // Call it once.
  std::vector<Subject> merged_with(const std::vector<Subject>& found);

  // Takes the report on those subjects, and returns notes for it. Throws UserError.
  std::vector<std::string> write(const Report& report);

 private:
  // One table, with the lines up to the next.
  struct Table {
    std::string text;
    std::vector<Subject> subjects;
    std::string key;  // of the found subject that it stands for, if any
  };

  std::string head_for_new_file() const;
  std::string table_for(const Subject& subject) const;
  bool renew(Table& table, const Report& report);

  std::filesystem::path file_;
  std::vector<Table> tables_;
  std::map<std::string, std::string> written_;  // hashes: each subject, and its `expect` line
  std::vector<Subject> added_;
};

}  // namespace atomcheck::scan
