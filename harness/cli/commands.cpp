#include "cli/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "campaign/check.h"
#include "campaign/prove.h"
#include "campaign/replay.h"
#include "cli/doctor.h"
#include "cli/history.h"
#include "cli/progress_display.h"
#include "cli/selection.h"
#include "codec/report_file.h"
#include "model/names.h"
#include "report/terminal.h"
#include "support/error.h"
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
      .replay_command = {launcher != nullptr ? launcher : "atomcheck", "replay"}};
  for (const auto& [option, path] : {std::pair("--nvcc", invocation.nvcc),
                                     {"--ccbin", invocation.ccbin},
                                     {"--prebuilt", invocation.prebuilt},
                                     {"--root", invocation.root}}) {
    if (!path.empty()) style.replay_command.insert(style.replay_command.end(), {option, path});
  }
  return style;
}

std::string nothing_selected(const Invocation& invocation) {
  return fmt::format("no subject matches --only {}; the list command shows their names",
                     fmt::join(invocation.only, ", "));
}

Verdict list(const Invocation& invocation) {
  const std::vector<Subject> subjects = subjects_of(invocation);
  std::size_t width = 0;
  for (const Subject& subject : subjects) width = std::max(width, subject.name.size());
  for (const Subject& subject : subjects) {
    print(fmt::format("{:{}}  {:6} {:4}  {}\n", subject.name, width,
                      name_of(subject.semantics.format), name_of(subject.semantics.op),
                      subject.call));
  }
  if (!invocation.json.empty()) write_file(invocation.json, codec::subjects_json(subjects));
  if (subjects.empty()) std::cerr << "atomcheck: " << nothing_selected(invocation) << '\n';
  return subjects.empty() ? Verdict::inconclusive : Verdict::pass;
}

Report report_of(const Invocation& invocation) {
  ProgressDisplay progress;
  campaign::Options options = options_of(invocation);
  options.on_progress = [&](auto... state) { progress.show(state...); };

  if (invocation.command == Command::doctor) return doctor(options);
  if (invocation.command == Command::history) return judge_history(invocation, options);
  if (invocation.command == Command::replay) {
    return campaign::replay(invocation.files, invocation.root, options);
  }
  const std::vector<Subject> subjects = subjects_of(invocation);
  if (subjects.empty()) return {.notes = {nothing_selected(invocation)}};
  if (invocation.command == Command::compile) {
    options.compiler.prebuilt.clear();
    return campaign::compile(subjects, options, invocation.prebuilt);
  }
  if (invocation.command == Command::prove) return campaign::prove_all(subjects, options);
  return campaign::check(subjects, options);
}

// Each output gets its turn, whatever became of the others.
Verdict publish(Report report, const Invocation& invocation) {
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const UserError& error) {
      report.errors.emplace_back(error.what());
    }
  };
  if (!invocation.json.empty())
    attempt([&] { write_file(invocation.json, codec::report_json(report)); });
  const bool has_news = !report.results.empty() || !report.notes.empty();
  if (has_news) attempt([&] { print(report::terminal_text(report, style_for(invocation))); });
  for (const std::string& error : report.errors) print_error(error);
  return verdict_of(report);
}

Verdict execute(const Invocation& invocation) {
  if (invocation.command == Command::list) return list(invocation);
  Report report;
  try {
    report = report_of(invocation);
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
