#include "cli/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <iostream>
#include <set>

#include "check/check.h"
#include "cli/doctor.h"
#include "cli/fuzzing.h"
#include "cli/history.h"
#include "cli/output.h"
#include "cli/reproducing.h"
#include "cli/scanning.h"
#include "cli/selection.h"
#include "cli/watchdog.h"
#include "codec/report_file.h"
#include "model/names.h"
#include "pipeline/pipeline.h"
#include "pipeline/targets.h"
#include "prove/prove.h"
#include "replay/replay.h"
#include "results/merge.h"
#include "results/save.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stop.h"

namespace atomcheck::cli {
namespace {

// After a signal it says only whether a fault was found.
int exit_code_of(Verdict verdict) {
  if (stop_cause() == StopCause::signal && verdict != Verdict::fail)
    verdict = Verdict::inconclusive;
  switch (verdict) {
    case Verdict::pass: return 0;
    case Verdict::fail: return 1;
    case Verdict::error: return 2;
    case Verdict::inconclusive: break;
  }
  return 3;
}

std::string nothing_selected(const Invocation& invocation) {
  return fmt::format("no subject matches --only {}; the list command shows their names",
                     fmt::join(invocation.only, ", "));
}

// Gives each subject the targets that it would be checked on, and leaves out one with none.
void resolve_targets(std::vector<Subject>& subjects, const pipeline::Options& options) {
  const compile::Compiler compiler = pipeline::make_compiler(options);
  std::set<std::string> notes;
  for (Subject& subject : subjects) {
    Report report;
    const auto requests = pipeline::requests_for({&subject, 1}, options, compiler, report);
    subject.archs.clear();
    for (const probe::Request& request : requests) subject.archs.push_back(request.arch);
    notes.insert(report.notes.begin(), report.notes.end());
  }
  std::erase_if(subjects, [](const Subject& subject) { return subject.archs.empty(); });
  for (const std::string& note : notes) std::cerr << "atomcheck: " << note << '\n';
}

// Returns the exit code.
int list(const Invocation& invocation, const pipeline::Options& options) {
  std::vector<Subject> subjects = subjects_of(invocation);
  if (subjects.empty()) std::cerr << "atomcheck: " << nothing_selected(invocation) << '\n';
  if (invocation.targets) resolve_targets(subjects, options);
  std::size_t width = 0;
  for (const Subject& subject : subjects) width = std::max(width, subject.name.size());
  std::string text;
  for (const Subject& subject : subjects) {
    std::string targets;
    for (const Arch& arch : subject.archs) targets += name_of(arch) + ' ';
    text += report::printable(fmt::format(
        "{:{}}  {:6} {:4}  {}{}", subject.name, width,
        subject.infers_format ? "?" : name_of(subject.semantics.format),
        name_of(subject.semantics.op), invocation.targets ? targets + ' ' : "", subject.call));
    text += '\n';
  }
  const std::filesystem::path& json = invocation.reports.at("--json");
  if (json != "-") write_output("-", text);
  if (!json.empty()) write_output(json, codec::subjects_json(subjects));
  return exit_code_of(subjects.empty() ? Verdict::inconclusive : Verdict::pass);
}

Report report_of(const Invocation& invocation, pipeline::Options options) {
  if (invocation.command == Command::doctor) return doctor(options);
  if (invocation.command == Command::merge)
    return results::merge(invocation.files, options.save_directory);
  if (invocation.command == Command::history) return judge_history(invocation, options);
  if (invocation.command == Command::replay) {
    return replay::replay(invocation.files, invocation.root, options);
  }
  if (invocation.command == Command::scan) return scan_and_check(invocation, options);
  const std::vector<Subject> subjects = subjects_of(invocation);
  if (subjects.empty()) return {.notes = {nothing_selected(invocation)}};
  if (invocation.command == Command::compile) {
    options.compiler.prebuilt.clear();
    return check::compile(subjects, options, invocation.prebuilt);
  }
  if (invocation.command == Command::fuzz) return run_fuzzer(subjects, options, invocation);
  if (invocation.command == Command::prove) return prove::prove_all(subjects, options);
  return check::check(subjects, options);
}

// A report that says nothing of a stop would be taken for a whole one.
Report with_any_stop(Report report, const pipeline::Options& options) {
  if (stop_cause() == StopCause::signal && report.gaps.empty()) {
    report.gaps.push_back(pipeline::why_stopped(options));
  }
  return report;
}

// For work that cannot be interrupted, such as a write to a pipe that nobody reads.
[[noreturn]] void end_now(Output& output, const pipeline::Options& options) {
  Report report = with_any_stop(options.report->snapshot(), options);
  results::save_cases(report, options.save_directory, options.save_caveats);
  const Verdict verdict = output.write_files(std::move(report));
  const auto printing = std::async(std::launch::async, [&] { output.print_ending(); });
  printing.wait_for(std::chrono::milliseconds(200));
  exit_without_unwinding(exit_code_of(verdict));
}

int refuse(const Invocation& invocation, const ReportFiles& files,
           std::vector<std::string> errors) {
  Output output(invocation, files);
  output.write_files({.errors = std::move(errors)});
  return exit_code_of(output.print_ending());
}

int execute(const Invocation& invocation, const ReportFiles& files) {
  const auto live = std::make_shared<results::LiveReport>();
  Output output(invocation, files);
  output.follow(*live);
  pipeline::Options options = options_of(invocation);
  options.report = live;
  options.on_progress = [&](auto... state) { output.progress().show(state...); };
  const Watchdog watchdog(
      options.time ? std::optional(options.started + *options.time) : std::nullopt,
      [&] { end_now(output, options); });

  Report report;
  try {
    if (invocation.command == Command::list) return list(invocation, options);
    if (invocation.command == Command::reproduce) return write_reproducer(invocation, options);
    report = report_of(invocation, options);
  } catch (const Stopped&) {
    report = live->snapshot();
    report.gaps.push_back(pipeline::why_stopped(options));
  } catch (const std::exception& error) {
    report = live->snapshot();
    report.errors.push_back(message_of(error));
  }
  output.write_files(with_any_stop(std::move(report), options));
  return exit_code_of(output.print_ending());
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  hold_stop_signals();
  std::optional<Invocation> invocation;
  try {
    const std::variant<Invocation, Help> parsed = parse_command_line(arguments);
    if (const Help* help = std::get_if<Help>(&parsed)) {
      write_output("-", help->text);
      return 0;
    }
    invocation = std::get<Invocation>(parsed);
    const ReportFiles files(invocation->reports, invocation->files);
    if (!files.refusals().empty()) return refuse(*invocation, files, files.refusals());
    return execute(*invocation, files);
  } catch (const std::exception& error) {
    if (!invocation) invocation = reports_named_in(arguments);
    return refuse(*invocation, {invocation->reports, invocation->files}, {message_of(error)});
  }
}

}  // namespace atomcheck::cli
