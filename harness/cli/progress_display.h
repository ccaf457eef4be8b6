// Shows progress on standard error: a bar on a terminal, plain lines in a log. Any thread may
// use it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace atomcheck::cli {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ~ProgressDisplay() { finish(); }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void show(std::string_view phase, std::uint64_t done, std::uint64_t total);

  // Takes the bar off the screen while `print` writes to it.
  void make_way(const std::function<void()>& print);

  // Nothing is shown after this.
  void finish();

 private:
  void clear();

  std::mutex mutex_;
  bool has_finished_ = false;
  bool on_terminal_;
  std::string phase_;
  std::uint64_t percent_ = 0;
  std::chrono::steady_clock::time_point last_shown_;
};

// Whether a stream is a terminal that understands escape codes.
bool is_capable_terminal(int descriptor);

}  // namespace atomcheck::cli
