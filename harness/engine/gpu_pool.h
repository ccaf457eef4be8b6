// One GPU, shared between the threads of a run.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <semaphore>
#include <vector>

#include "gpu/device.h"
#include "model/subject.h"

namespace atomcheck::engine {

using OpenDevice = std::function<std::unique_ptr<gpu::Device>(int ordinal)>;

class GpuPool {
 public:
  // Throws UserError if it cannot be opened.
  GpuPool(OpenDevice open, int ordinal);

  int ordinal() const { return ordinal_; }
  const gpu::DeviceInfo& info() const { return info_; }
  bool can_run(const Arch& arch) const;
  unsigned workers() const;  // that it has room for

  // Why it cannot run that target.
  std::string mismatch(const Arch& arch) const;

  // Lends `work` a worker of its own, once one is free.
  void with_device(const std::function<void(gpu::Device&)>& work);

 private:
  OpenDevice open_;
  int ordinal_;
  gpu::DeviceInfo info_;
  std::counting_semaphore<> permits_{0};
  std::mutex mutex_;
  std::vector<std::unique_ptr<gpu::Device>> idle_;
};

}  // namespace atomcheck::engine
