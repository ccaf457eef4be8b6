// The request to end a run early, at a signal or a deadline. Like a signal, it belongs to the whole
// process. Long loops call throw_if_stopped(); code that blocks registers a std::stop_callback.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <stop_token>
#include <thread>

namespace atomcheck {

enum class StopCause : std::uint8_t { signal, deadline };

// Unwinds work that was cut short. It is no runtime_error, so that nothing takes it for a failure.
class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "the run was stopped"; }
};

// A signal outranks a deadline.
void request_stop(StopCause cause);
std::optional<StopCause> stop_cause();

// These two cost one load.
bool stop_requested();
void throw_if_stopped();

std::stop_token stop_token();

// Takes back a request that has this cause.
void clear_stop(StopCause cause);

// Requests a stop at a time, and takes the request back when it is destroyed.
class Deadline {
 public:
  explicit Deadline(std::chrono::steady_clock::time_point time);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

 private:
  std::jthread timer_;
};

}  // namespace atomcheck
