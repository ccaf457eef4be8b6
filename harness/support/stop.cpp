#include "support/stop.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace atomcheck {
namespace {

constinit std::atomic<bool> is_requested = false;

struct StopState {
  std::mutex mutex;
  std::stop_source source;
  std::optional<StopCause> cause;
};

StopState& stop_state() {
  static StopState state;
  return state;
}

}  // namespace

void request_stop(StopCause cause) {
  StopState& state = stop_state();
  std::unique_lock lock(state.mutex);
  if (state.cause != StopCause::signal) state.cause = cause;
  is_requested = true;
  const std::stop_source source = state.source;
  // The callbacks run on this thread, and may ask about the request.
  lock.unlock();
  source.request_stop();
}

std::optional<StopCause> stop_cause() {
  const std::scoped_lock lock(stop_state().mutex);
  return stop_state().cause;
}

bool stop_requested() {
  return is_requested.load(std::memory_order_acquire);
}

void throw_if_stopped() {
  if (stop_requested()) throw Stopped();
}

std::stop_token stop_token() {
  const std::scoped_lock lock(stop_state().mutex);
  return stop_state().source.get_token();
}

void clear_stop(StopCause cause) {
  StopState& state = stop_state();
  const std::scoped_lock lock(state.mutex);
  if (state.cause != cause) return;
  state.cause.reset();
  state.source = {};
  is_requested = false;
}

Deadline::Deadline(std::chrono::steady_clock::time_point time)
    : timer_([time](const std::stop_token& cancelled) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_until(lock, cancelled, time, [] { return false; });
        if (!cancelled.stop_requested()) request_stop(StopCause::deadline);
      }) {}

Deadline::~Deadline() {
  timer_.request_stop();
  timer_.join();
  clear_stop(StopCause::deadline);
}

}  // namespace atomcheck
