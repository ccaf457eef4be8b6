// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, and ends a run that does not follow it.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <thread>

namespace atomcheck::cli {

// From here on the signals wait for a Watchdog. Call it before any thread starts.
void hold_stop_signals();

class Watchdog {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `end_now` must end the process. It is called, on another thread, if this object is still there
  // shortly after a signal or after the `deadline`.
  Watchdog(std::optional<Time> deadline, std::function<void()> end_now);

 private:
  std::jthread thread_;
};

}  // namespace atomcheck::cli
