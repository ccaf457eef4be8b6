// The files that --json, --junit and --html name: which formats there are, which paths are refused,
// and how the files are kept from holding an earlier run's verdict.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/report.h"
#include "report/style.h"

namespace atomcheck::cli {

struct ReportFormat {
  std::string option;
  std::string help;
  std::string (*render)(const Report&, const report::Style&);
};

std::span<const ReportFormat> report_formats();

// By option. The path "-" is standard output.
using ReportPaths = std::map<std::string, std::filesystem::path>;

class ReportFiles {
 public:
  // Leaves out each path that would destroy something of the user's.
  ReportFiles(const ReportPaths& paths, std::span<const std::filesystem::path> inputs);

  // Why paths were left out.
  const std::vector<std::string>& refusals() const { return refusals_; }

  bool takes_standard_output() const;

  // Writes a report that a later one will replace, so not to a stream. Throws UserError.
  void write_for_now(const Report& report, const report::Style& style) const;

  // What cannot be written becomes an error of the report, and the other files then say so.
  void write(Report& report, const report::Style& style) const;

 private:
  struct File {
    std::filesystem::path path;
    const ReportFormat* format;
    bool takes_only_the_last;
  };

  std::vector<File> files_;
  std::vector<std::string> refusals_;
};

// To a file, or for "-" to standard output. Throws UserError.
void write_output(const std::filesystem::path& file, std::string_view text);

}  // namespace atomcheck::cli
