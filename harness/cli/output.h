// Shows a run as it goes, and sends its report to the terminal and to the files that were asked
// for.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>

#include "cli/invocation.h"
#include "cli/progress_display.h"
#include "cli/report_files.h"
#include "report/terminal.h"
#include "results/live_report.h"

namespace atomcheck::cli {

void print_error(std::string_view message);

class Output {
 public:
  Output(const Invocation& invocation, const ReportFiles& files);

  // Replaces the report files with ones that say that the run has not ended, so that a long run
  // finds out now if it cannot write them, and a killed one leaves no earlier pass behind. From
  // then on, prints each result of `live` when it is settled, and adds each fault to the files.
  // Throws UserError.
  void follow(const results::LiveReport& live);

  ProgressDisplay& progress() { return progress_; }

  // Each output gets its turn, whatever became of the others. Only the first call of each counts,
  // and they may come from any thread.
  Verdict write_files(Report report);
  Verdict print_ending();

 private:
  using Clock = std::chrono::steady_clock;

  Report unfinished(Report report) const;
  void keep_faults(const results::LiveReport& live);
  void print_settled(const results::LiveReport& live);
  void print(std::string_view text);

  const Invocation& invocation_;
  const ReportFiles& files_;
  report::Style style_;
  ProgressDisplay progress_;

  // Two locks, since a reader that has stopped reading must not keep the files from being written.
  std::mutex files_mutex_;
  std::optional<Report> final_;
  std::size_t faults_kept_ = 0;
  Clock::time_point next_write_;

  std::mutex text_mutex_;
  report::TerminalPrinter printer_;
  std::vector<bool> printed_;  // by slot
  std::optional<Clock::time_point> held_since_;
  std::set<std::string> announced_;
  std::string text_error_;
  bool has_ended_ = false;

  std::jthread follower_;
};

}  // namespace atomcheck::cli
