#include "cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <utility>

#include "cli/progress_display.h"
#include "codec/report_file.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/terminal.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::cli {
namespace {

struct ReportFile {
  std::filesystem::path path;
  std::string (*render)(const Report&, const report::Style&);
};

std::vector<ReportFile> report_files(const Invocation& invocation) {
  std::vector<ReportFile> files{
      {invocation.json,
       [](const Report& report, const report::Style&) { return codec::report_json(report); }},
      {invocation.junit, report::junit_xml},
      {invocation.html, report::html_page}};
  std::erase_if(files, [](const ReportFile& file) { return file.path.empty(); });
  return files;
}

// Returns whether it could. If not, the report says why.
bool attempt_output(Report& report, const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const UserError& error) {
    report.errors.emplace_back(error.what());
    return false;
  }
}

// A file that was written before another failed is written again, or it would still say "pass".
void write_report_files(Report& report, const Invocation& invocation) {
  std::vector<ReportFile> files = report_files(invocation);
  for (std::size_t next = 0; next < files.size();) {
    const ReportFile& file = files[next];
    const auto write = [&] { write_file(file.path, file.render(report, style_for(invocation))); };
    if (attempt_output(report, write)) {
      ++next;
    } else {
      files.erase(files.begin() + static_cast<std::ptrdiff_t>(std::exchange(next, 0)));
    }
  }
}

}  // namespace

void print(std::string_view text) {
  if (!(std::cout << text << std::flush)) {
    throw UserError("cannot write to standard output; is the disk full?");
  }
}

void print_error(std::string_view message) {
  std::cerr << "atomcheck: error: " << message << '\n';
}

// The launcher script says how it was called, so that printed commands work as they stand.
report::Style style_for(const Invocation& invocation) {
  const char* const launcher = std::getenv("ATOMCHECK_LAUNCHER");
  report::Style style{
      .colour = is_capable_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr,
      .replay_command = {launcher != nullptr ? launcher : program_invocation_name, "replay"}};
  for (const auto& [option, path] : {std::pair("--nvcc", invocation.nvcc),
                                     {"--ccbin", invocation.ccbin},
                                     {"--prebuilt", invocation.prebuilt},
                                     {"--root", invocation.root}}) {
    if (!path.empty()) style.replay_command.insert(style.replay_command.end(), {option, path});
  }
  if (invocation.torch) style.replay_command.emplace_back("--torch");
  return style;
}

void reserve_report_files(const Invocation& invocation) {
  const Report unfinished{
      .gaps = {"shard " + invocation.shard + " is still running, or was killed"}};
  for (const ReportFile& file : report_files(invocation)) {
    // A pipe or a device would keep both reports.
    const bool is_stream =
        std::filesystem::is_other(file.path) || file.path.string().starts_with("/dev/");
    if (!is_stream) write_file(file.path, file.render(unfinished, {}));
  }
}

Verdict publish(Report report, const Invocation& invocation) {
  std::error_code unknown;
  report.directory = std::filesystem::current_path(unknown);
  write_report_files(report, invocation);
  if (!report.results.empty() || !report.notes.empty() || !gaps_of(report).empty()) {
    attempt_output(report, [&] { print(report::terminal_text(report, style_for(invocation))); });
  }
  for (const std::string& error : report.errors) print_error(error);
  return verdict_of(report);
}

}  // namespace atomcheck::cli
