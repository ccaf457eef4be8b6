#include "cli/scanning.h"

#include "check/check.h"
#include "cli/selection.h"
#include "pipeline/targets.h"
#include "scan/account.h"
#include "scan/baseline.h"
#include "scan/scan.h"
#include "support/stop.h"

namespace atomcheck::cli {
namespace {

std::filesystem::path compile_commands_for(const Invocation& invocation) {
  if (!invocation.compile_commands.empty()) return invocation.compile_commands;
  std::vector<std::filesystem::path> folders = invocation.files;
  folders.emplace_back(".");
  return scan::find_compile_commands(folders);
}

scan::Discovery discover(const Invocation& invocation, const pipeline::Options& options) {
  std::optional<Deadline> deadline;
  if (options.time) deadline.emplace(options.started + *options.time);
  scan::Request request{.paths = invocation.files,
                        .compile_commands = compile_commands_for(invocation),
                        .flags = resolved_flags_of(invocation),
                        .includes = invocation.spec.includes,
                        .archs = options.archs,
                        .compiler = options.compiler,
                        .on_progress = options.on_progress};
  request.compiler.jobs = options.jobs;
  for (std::string& include : request.includes) {
    if (std::filesystem::exists(include)) include = std::filesystem::absolute(include);
  }
  Report unused;
  const Subject any;
  for (const probe::Request& usual :
       pipeline::requests_for({&any, 1}, options, pipeline::make_compiler(options), unused)) {
    request.usual_archs.push_back(usual.arch);
  }
  return scan::discover(request);
}

}  // namespace

Report scan_and_check(const Invocation& invocation, const pipeline::Options& options) {
  std::optional<scan::Baseline> baseline;
  if (!invocation.write.empty()) baseline.emplace(invocation.write);
  scan::Discovery found = discover(invocation, options);
  const std::vector<std::string> notes = scan::notes_on(found, std::filesystem::current_path());
  keep_selected(found.subjects, invocation);
  const std::vector<Subject> subjects =
      baseline ? baseline->merged_with(found.subjects) : found.subjects;

  Report report =
      subjects.empty() ? Report() : check::check(subjects, options, std::move(found.probes));
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  // A run that was cut short does not know today's faults.
  if (baseline && report.gaps.empty())
    std::ranges::move(baseline->write(report), std::back_inserter(report.notes));
  return report;
}

}  // namespace atomcheck::cli
