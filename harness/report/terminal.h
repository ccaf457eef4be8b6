// A report as text for a terminal or a log, at most 100 columns wide but for commands and paths.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "report/page.h"
#include "report/style.h"

namespace atomcheck::report {

// Gives a run's text in parts, as its results come.
class TerminalPrinter {
 public:
  explicit TerminalPrinter(Style style) : style_(std::move(style)), page_(style_.colour) {}

  // An error's reason is left for the ending, which gives it once for all that it stops.
  std::string text_of(const Result& result);

  // The results that text_of was not asked for, then the summary.
  std::string ending_of(const Report& report);

 private:
  using Identity = std::tuple<std::string, Arch, Engine, std::string, Verdict, std::uint64_t>;

  void print_result(const Result& result);
  void print_finding(const Result& result, const Finding& finding);

  Style style_;
  Page page_;
  std::multiset<Identity> printed_;
  std::map<std::pair<std::string, Kind>, Case> shown_;
};

std::string terminal_text(const Report& report, const Style& style);

// One result alone, with all that there is to say of it.
std::string result_text(const Result& result, const Style& style);

}  // namespace atomcheck::report
