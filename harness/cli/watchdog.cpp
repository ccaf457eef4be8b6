#include "cli/watchdog.h"

#include <algorithm>
#include <csignal>
#include <ctime>

#include "support/stop.h"

namespace atomcheck::cli {
namespace {

// Both leave time to write the reports within two seconds. Fuzzing may use some of the second.
constexpr std::chrono::milliseconds grace_after_signal(1200);
constexpr std::chrono::milliseconds grace_after_deadline(1700);

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup it must stay ignored, and a blocked signal would not.
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

void hold_stop_signals() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // Whoever reads our output may get the same signal, and the report files must still be written.
  std::signal(SIGPIPE, SIG_IGN);
}

Watchdog::Watchdog(std::optional<Time> deadline, std::function<void()> end_now)
    : thread_([deadline, end_now = std::move(end_now)](const std::stop_token& dismissed) {
        const sigset_t signals = stop_signals();
        constexpr timespec pause{.tv_nsec = 10'000'000};
        Time last_moment = deadline ? *deadline + grace_after_deadline : Time::max();
        while (!dismissed.stop_requested()) {
          if (sigtimedwait(&signals, nullptr, &pause) > 0) {
            last_moment = std::min(last_moment, Time::clock::now() + grace_after_signal);
            request_stop(StopCause::signal);
          }
          if (Time::clock::now() >= last_moment) end_now();
        }
      }) {}

}  // namespace atomcheck::cli
