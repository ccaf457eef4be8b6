// The worker's hold on one GPU: it loads PTX and launches it. Everything throws DriverError, after
// which the process is of no more use, so its end is what releases the GPU's resources.
#pragma once

#include <map>
#include <span>
#include <string>

#include "gpu/channel.h"
#include "gpu/worker/driver.h"

namespace atomcheck::gpu {

class Context {
 public:
  explicit Context(int ordinal);

  const DeviceInfo& info() const { return info_; }
  Launch run(const Kernel& kernel, const Order& order, std::span<std::uint8_t> arena);

  // The phase that the last run had come to.
  launch::Phase phase() const { return phase_; }

 private:
  Launch launch_once(const Kernel& kernel, const Order& order, std::span<std::uint8_t> arena);
  Launch launch_phase(const Kernel& kernel, launch::Phase phase, const Limits& limits);
  CUmodule module_for(const std::string& ptx);
  void unload(const std::string& ptx);
  void reserve(std::size_t arena_bytes);
  void start_implicit_kernel(const char* entry, const Order& order);
  Clearance check_history(const Order& order);

  DeviceInfo info_;
  launch::Phase phase_ = launch::Phase::main;
  std::map<std::string, CUmodule> modules_;
  CUmodule implicit_kernels_ = nullptr;
  CUdeviceptr arena_ = 0;
  std::size_t arena_capacity_ = 0;
};

}  // namespace atomcheck::gpu
