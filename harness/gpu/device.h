// A GPU, as the rest of the harness sees it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "launch/image.h"
#include "model/clearance.h"

namespace atomcheck::gpu {

using Duration = std::chrono::nanoseconds;

struct DeviceInfo {
  std::string name;
  unsigned capability = 0;  // 90 for an H100
  int driver_version = 0;   // 12090 for CUDA 12.9
  std::size_t memory_bytes = 0;
  bool has_watchdog = false;
  int visible_devices = 1;    // this one among them
  bool is_exclusive = false;  // it admits one process at a time
  bool is_under_mps = false;  // so a kernel that faults takes other users' jobs with it
};

struct Kernel {
  std::string entry;
  std::string ptx;
};

struct Limits {
  Duration deadline{};  // for PTX that ptx::Module::with_deadline made; zero for any other
  Duration timeout = std::chrono::seconds(60);  // after this the worker is killed
  bool keeps_arena = true;  // false if all that matters is whether the kernel ends
};

struct Launch {
  launch::Outcome outcome;
  // Empty if no loop met the deadline. Otherwise, for block % size(), 1 + the loop that did, or 0;
  // the outcome then means nothing.
  std::vector<std::uint32_t> expired;
  Duration elapsed{};
  bool worker_died = false;  // by itself, and not at the timeout
  // Of an implicit case. Only if the GPU cannot clear it does the arena come back, slots and all.
  Clearance clearance = Clearance::unknown;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;

  // A kernel that faults, and a worker that dies or times out, are outcomes. The next run works.
  virtual Launch run(const Kernel& kernel, const launch::Image& image, const Limits& limits) = 0;
};

// Drives the GPU through a worker process, since a faulting kernel ruins the process that launched
// it. Throws a UserError that says why, if there is no such GPU.
std::unique_ptr<Device> open_device(int ordinal);

}  // namespace atomcheck::gpu
