// What the harness and its worker say to each other, over a socket. Both are the same build on the
// same machine, so values travel as they lie in memory.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "gpu/device.h"

namespace atomcheck::gpu {

class ChannelError : public std::runtime_error {
 public:
  explicit ChannelError(bool timed_out)
      : std::runtime_error(timed_out ? "did not answer in time" : "died"), timed_out_(timed_out) {}

  bool timed_out() const { return timed_out_; }

 private:
  bool timed_out_;
};

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  // How long the other side may stay silent before receive throws.
  void set_timeout(Duration timeout) const;

  template <typename... Values>
  void send(const Values&... values) const {
    (send_one(values), ...);
  }

  template <typename... Values>
  void receive(Values&... values) const {
    (receive_one(values), ...);
  }

 private:
  template <typename Value>
  void send_one(const Value& value) const {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      send_bytes(&value, sizeof value);
    } else {
      send_one(value.size());
      send_bytes(value.data(), value.size() * sizeof value[0]);
    }
  }

  template <typename Value>
  void receive_one(Value& value) const {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      receive_bytes(&value, sizeof value);
    } else {
      std::size_t size = 0;
      receive_one(size);
      value.resize(size);
      receive_bytes(value.data(), size * sizeof value[0]);
    }
  }

  void send_bytes(const void* bytes, std::size_t size) const;
  void receive_bytes(void* bytes, std::size_t size) const;

  int socket_;
};

// Each message lists its fields once, for both directions: `transfer` sends or receives them.

// The worker's first words. `problem` is empty if it has a GPU.
void greeting(auto&& transfer, auto& problem, auto& info) {
  transfer(problem, info.name, info.capability, info.driver_version, info.memory_bytes,
           info.has_watchdog, info.visible_devices, info.is_exclusive, info.is_under_mps);
}

// The arena itself lies in the shared memory, before and after.
struct Order {
  std::uint32_t blocks = 0;
  std::uint32_t threads_per_block = 0;
  std::uint32_t dynamic_shared_bytes = 0;
  std::size_t arena_bytes = 0;
  Limits limits;
  Axes block_axes;
  Axes grid_axes;
  launch::Phases phases;
  launch::ImplicitSlots implicit;  // counted in arena_bytes
};

void request(auto&& transfer, auto& kernel, auto& order) {
  transfer(kernel.entry, kernel.ptx, order);
}

void reply(auto&& transfer, auto& launch) {
  transfer(launch.outcome.ending, launch.outcome.detail, launch.expired, launch.elapsed,
           launch.clearance);
}

inline auto sending(const Channel& channel) {
  return [&](const auto&... values) { channel.send(values...); };
}

inline auto receiving(const Channel& channel) {
  return [&](auto&... values) { channel.receive(values...); };
}

}  // namespace atomcheck::gpu
