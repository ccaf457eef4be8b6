#include "cli/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <set>

#include "check/check.h"
#include "cli/doctor.h"
#include "cli/fuzzing.h"
#include "cli/history.h"
#include "cli/output.h"
#include "cli/progress_display.h"
#include "cli/selection.h"
#include "codec/report_file.h"
#include "engine/target.h"
#include "model/names.h"
#include "pipeline/targets.h"
#include "prove/prove.h"
#include "replay/replay.h"
#include "results/merge.h"
#include "results/quote.h"
#include "support/files.h"

namespace atomcheck::cli {
namespace {

int exit_code_of(Verdict verdict) {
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

Verdict list(const Invocation& invocation) {
  std::vector<Subject> subjects = subjects_of(invocation);
  if (subjects.empty()) std::cerr << "atomcheck: " << nothing_selected(invocation) << '\n';
  if (invocation.targets) resolve_targets(subjects, options_of(invocation));
  std::size_t width = 0;
  for (const Subject& subject : subjects) width = std::max(width, subject.name.size());
  for (const Subject& subject : subjects) {
    std::string targets;
    for (const Arch& arch : subject.archs) targets += name_of(arch) + ' ';
    print(fmt::format("{:{}}  {:6} {:4}  {}{}\n", subject.name, width,
                      name_of(subject.semantics.format), name_of(subject.semantics.op),
                      invocation.targets ? targets + ' ' : "", subject.call));
  }
  if (!invocation.json.empty()) write_file(invocation.json, codec::subjects_json(subjects));
  return subjects.empty() ? Verdict::inconclusive : Verdict::pass;
}

Report report_of(const Invocation& invocation) {
  ProgressDisplay progress;
  pipeline::Options options = options_of(invocation);
  options.on_progress = [&](auto... state) { progress.show(state...); };

  if (invocation.command == Command::doctor) return doctor(options);
  if (invocation.command == Command::merge)
    return results::merge(invocation.files, options.save_directory);
  if (invocation.command == Command::history) return judge_history(invocation, options);
  if (invocation.command == Command::replay) {
    return replay::replay(invocation.files, invocation.root, options);
  }
  const std::vector<Subject> subjects = subjects_of(invocation);
  if (subjects.empty()) return {.notes = {nothing_selected(invocation)}};
  if (invocation.command == Command::compile) {
    options.compiler.prebuilt.clear();
    return check::compile(subjects, options, invocation.prebuilt);
  }
  if (invocation.command == Command::fuzz)
    return run_fuzzer(subjects, options, invocation, progress);
  if (invocation.command == Command::prove) return prove::prove_all(subjects, options);
  return check::check(subjects, options);
}

Verdict execute(const Invocation& invocation) {
  if (invocation.command == Command::list) return list(invocation);
  Report report;
  try {
    report = report_of(invocation);
    if (invocation.command != Command::merge) results::quote_sources(report);
  } catch (const std::exception& error) {
    report.errors.emplace_back(error.what());
  }
  return publish(std::move(report), invocation);
}

}  // namespace

int run(std::vector<std::string> arguments) {
  try {
    const std::variant<Invocation, Help> parsed = parse_command_line(std::move(arguments));
    if (const Help* help = std::get_if<Help>(&parsed)) {
      print(help->text);
      return 0;
    }
    return exit_code_of(execute(std::get<Invocation>(parsed)));
  } catch (const std::exception& error) {
    print_error(error.what());
    return exit_code_of(Verdict::error);
  }
}

}  // namespace atomcheck::cli
