#include "cli/report_files.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <utility>

#include "codec/case_file.h"
#include "codec/report_file.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/sarif.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::cli {
namespace {

using std::filesystem::path;

bool is_stream(const path& file) {
  std::error_code unknown;
  return file == "-" || std::filesystem::is_other(file, unknown) ||
         file.string().starts_with("/dev/std") || file.string().starts_with("/dev/fd/");
}

path without_links(const path& file) {
  std::error_code unknown;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file, unknown), unknown);
}

bool is_same_file(const path& left, const path& right) {
  std::error_code unknown;
  return without_links(left) == without_links(right) ||
         std::filesystem::equivalent(left, right, unknown);
}

bool lies_under(const path& file, const path& folder) {
  const path relative = without_links(file).lexically_relative(without_links(folder));
  return !relative.empty() && *relative.begin() != "..";
}

// A header may have any name, so its first lines count too.
bool is_source_or_manifest(const path& file) {
  constexpr const char* names = "*.@(h|hh|hpp|hxx|cuh|inl|inc|cu|c|cc|cpp|cxx|ptx|py|toml)";
  for (const path& name : {file, without_links(file)}) {
    if (fnmatch(names, name.c_str(), FNM_CASEFOLD | FNM_EXTMATCH) == 0) return true;
    if (name.filename() == "compile_commands.json") return true;
  }
  std::string start(1 << 16, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  const bool is_report = start.starts_with('{') || start.starts_with('<');
  return !is_report && std::ranges::any_of(
                           std::array{"#include", "#pragma", "#define", "__device__", "[[subject"},
                           [&](const char* mark) { return contains(start, mark); });
}

bool is_saved_case(const path& file) {
  try {
    codec::read_case(file);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

// What a report at this path would destroy, if anything.
std::string_view threatened_by(const path& file, std::span<const path> inputs) {
  if (is_stream(file)) return "";
  const auto is_this = [&](const path& input) { return is_same_file(file, input); };
  if (std::ranges::any_of(inputs, is_this)) return "an input of this command";
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown)) return "";
  if (is_source_or_manifest(file)) return "a source file or a manifest";
  return is_saved_case(file) ? "a saved case" : "";
}

}  // namespace

std::span<const ReportFormat> report_formats() {
  static const std::vector<ReportFormat> formats{
      {"--json", "Also write the report to this file, or with - to standard output",
       [](const Report& report, const report::Style&) { return codec::report_json(report); }},
      {"--junit", "Also write it as JUnit XML", report::junit_xml},
      {"--html", "Also write it as one HTML page", report::html_page},
      {"--sarif", "Also write it as SARIF 2.1.0, for code scanning", report::sarif_log},
  };
  return formats;
}

ReportFiles::ReportFiles(const ReportPaths& paths, std::span<const path> inputs) {
  for (const ReportFormat& format : report_formats()) {
    const auto named = paths.find(format.option);
    if (named == paths.end() || named->second.empty()) continue;
    const path& file = named->second;
    const auto is_taken = [&](const File& other) {
      return !file.string().starts_with("/dev/") && is_same_file(file, other.path);
    };
    if (const std::string_view loss = threatened_by(file, inputs); !loss.empty()) {
      refusals_.push_back(fmt::format("{} would overwrite {}, which is {}; name another file",
                                      format.option, file.string(), loss));
    } else if (std::ranges::any_of(files_, is_taken)) {
      refusals_.push_back(
          fmt::format("{} is named for two reports; give each its own file", file.string()));
    } else {
      // A new file in a folder that is about to be read would be taken for input.
      std::error_code unknown;
      const bool would_be_read =
          !std::filesystem::exists(file, unknown) &&
          std::ranges::any_of(inputs, [&](const path& input) {
            return std::filesystem::is_directory(input, unknown) && lies_under(file, input);
          });
      files_.push_back({file, &format, is_stream(file) || would_be_read});
    }
  }
}

bool ReportFiles::takes_standard_output() const {
  return std::ranges::count(files_, path("-"), &File::path) > 0;
}

void ReportFiles::write_for_now(const Report& report, const report::Style& style) const {
  for (const File& file : files_) {
    if (!file.takes_only_the_last) write_file(file.path, file.format->render(report, style));
  }
}

void ReportFiles::write(Report& report, const report::Style& style) const {
  std::vector<File> files = files_;
  // A stream cannot be written again, so it goes last.
  std::ranges::stable_partition(files, [](const File& file) { return !is_stream(file.path); });
  for (std::size_t next = 0; next < files.size();) {
    try {
      write_output(files[next].path, files[next].format->render(report, style));
      ++next;
    } catch (const UserError& error) {
      report.errors.emplace_back(error.what());
      // Those that were written before it would still say "pass".
      files.erase(files.begin() + static_cast<std::ptrdiff_t>(std::exchange(next, 0)));
    }
  }
}

void write_output(const path& file, std::string_view text) {
  if (file != "-") return write_file(file, text);
  if (!(std::cout << text << std::flush)) {
    throw UserError("cannot write to standard output; is the disk full, or the pipe closed?");
  }
}

}  // namespace atomcheck::cli
