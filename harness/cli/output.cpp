#include "cli/output.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <iostream>

#include "model/names.h"
#include "report/summary.h"
#include "results/quote.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::cli {
namespace {

// A result waits this long for those before it, so that a quick run prints them in order.
constexpr std::chrono::milliseconds longest_hold(500);
constexpr std::chrono::milliseconds between_looks(10);

// The launcher script says how it was called, so that printed commands work as they stand.
report::Style style_for(const Invocation& invocation, int descriptor) {
  const char* const launcher = std::getenv("ATOMCHECK_LAUNCHER");
  report::Style style{
      .colour = is_capable_terminal(descriptor) && std::getenv("NO_COLOR") == nullptr,
      .lists_passes = invocation.command != Command::merge || invocation.verbose,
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

// Adds what a reader on another machine needs.
Report for_reading(Report report, const Invocation& invocation) {
  if (invocation.command != Command::merge) results::quote_sources(report);
  std::error_code unknown;
  report.directory = std::filesystem::current_path(unknown);
  return report;
}

}  // namespace

void print_error(std::string_view message) {
  std::string text = "atomcheck: error: ";
  for (const std::string_view line : lines_of(message)) text += report::printable(line) + '\n';
  std::cerr << text;
}

Output::Output(const Invocation& invocation, const ReportFiles& files)
    : invocation_(invocation),
      files_(files),
      style_(style_for(invocation, files.takes_standard_output() ? STDERR_FILENO : STDOUT_FILENO)),
      printer_(style_) {}

void Output::follow(const results::LiveReport& live) {
  files_.write_for_now(unfinished({}), style_);
  follower_ = std::jthread([this, &live](const std::stop_token& dismissed) {
    for (; !dismissed.stop_requested(); std::this_thread::sleep_for(between_looks)) {
      try {
        keep_faults(live);
        print_settled(live);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the ending meets it again
      }
    }
  });
}

Report Output::unfinished(Report report) const {
  const bool is_shard = invocation_.command == Command::fuzz;
  report.gaps.push_back(fmt::format("{} is still running, or was killed",
                                    is_shard ? "shard " + invocation_.shard : "the run"));
  return for_reading(std::move(report), invocation_);
}

void Output::keep_faults(const results::LiveReport& live) {
  std::unique_lock files_lock(files_mutex_);
  const Clock::time_point start = Clock::now();
  if (final_ || start < next_write_ || live.faults() == faults_kept_) return;
  faults_kept_ = live.faults();
  const Report report = unfinished(live.snapshot());
  files_.write_for_now(report, style_);
  // Large reports take at most a tenth of this thread's time.
  next_write_ = start + 10 * (Clock::now() - start);
  files_lock.unlock();

  // Fuzzing settles nothing until its time is up.
  if (invocation_.command != Command::fuzz) return;
  const std::scoped_lock lock(text_mutex_);
  for (const Result& result : report.results) {
    for (const Finding& finding : result.findings) {
      if (!finding.fails() || finding.case_file.empty() || has_ended_) continue;
      if (!announced_.insert(finding.case_file).second) continue;
      const std::string line =
          fmt::format("found {} in {}, {}: {}", name_of(finding.kind), result.subject,
                      report::place_of(result), report::replay_command_for(finding, style_));
      progress_.make_way([&] { std::cerr << report::printable(line) + '\n'; });
    }
  }
}

void Output::print_settled(const results::LiveReport& live) {
  const std::scoped_lock lock(text_mutex_);
  const std::vector<bool> settled = live.settled();
  printed_.resize(settled.size());
  const bool has_waited = held_since_ && Clock::now() - *held_since_ >= longest_hold;
  if (has_waited) held_since_.reset();
  bool is_in_turn = true;
  for (std::size_t slot = 0; slot < settled.size() && !has_ended_; ++slot) {
    is_in_turn &= settled[slot];
    if (!settled[slot] || printed_[slot]) continue;
    if (is_in_turn || has_waited) {
      printed_[slot] = true;
      for (const Result& result : live.results_in(slot)) print(printer_.text_of(result));
    } else if (!held_since_) {
      held_since_ = Clock::now();
    }
  }
  if (printed_ == settled) held_since_.reset();
}

void Output::print(std::string_view text) {
  try {
    progress_.make_way([&] {
      if (files_.takes_standard_output()) {
        std::cerr << text;
      } else {
        write_output("-", text);
      }
    });
  } catch (const UserError& error) {
    text_error_ = error.what();
  }
}

Verdict Output::write_files(Report report) {
  const std::scoped_lock lock(files_mutex_);
  if (!final_) {
    final_ = for_reading(std::move(report), invocation_);
    files_.write(*final_, style_);
  }
  return verdict_of(*final_);
}

Verdict Output::print_ending() {
  const std::scoped_lock lock(text_mutex_);
  const Report& report = final_.value();
  if (!std::exchange(has_ended_, true)) {
    progress_.finish();
    if (!report.results.empty() || !report.notes.empty() || !gaps_of(report).empty()) {
      print(printer_.ending_of(report));
    }
    for (const std::string& error : report.errors) print_error(error);
    if (!text_error_.empty()) print_error(text_error_);
  }
  return std::max(verdict_of(report), text_error_.empty() ? Verdict::pass : Verdict::error);
}

}  // namespace atomcheck::cli
