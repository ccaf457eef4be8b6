#include "cli/progress_display.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace atomcheck::cli {

using namespace std::chrono_literals;

bool is_capable_terminal(int descriptor) {
  const char* const kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

ProgressDisplay::ProgressDisplay() : on_terminal_(is_capable_terminal(STDERR_FILENO)) {}

void ProgressDisplay::show(std::string_view phase, std::uint64_t done, std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  if (has_finished_) return;
  const auto now = std::chrono::steady_clock::now();
  const std::uint64_t percent = total == 0 ? 100 : std::min<std::uint64_t>(100 * done / total, 100);
  const bool is_too_soon = now - last_shown_ < (on_terminal_ ? 80ms : 10s);
  if (phase == phase_ && (is_too_soon || percent == percent_)) return;
  phase_ = phase;
  percent_ = percent;
  last_shown_ = now;
  if (on_terminal_) {
    std::cerr << fmt::format("\r{:<10}[{:<40}] {:>3}%", phase, std::string(percent * 40 / 100, '='),
                             percent);
  } else {
    std::cerr << fmt::format("{}: {}%\n", phase, percent);
  }
}

void ProgressDisplay::make_way(const std::function<void()>& print) {
  const std::scoped_lock lock(mutex_);
  clear();
  print();
}

void ProgressDisplay::finish() {
  make_way([this] { has_finished_ = true; });
}

void ProgressDisplay::clear() {
  if (!on_terminal_ || phase_.empty()) return;
  std::cerr << "\r\x1b[K";
  phase_.clear();
}

}  // namespace atomcheck::cli
