// The GPU that a command runs on, if it runs on one, shared between its threads.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <vector>

#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::engine {

class GpuPool {
 public:
  // Says in the report's notes if the GPU is left out. Throws UserError if it was demanded.
  GpuPool(const Options& options, Report& report);

  bool present() const { return info_.has_value(); }
  const gpu::DeviceInfo& info() const { return info_.value(); }
  bool can_run(const Arch& arch) const;
  unsigned workers() const;  // that it has room for

  // Why a GPU that is present cannot run that target.
  std::string mismatch(const Arch& arch) const;

  // Lends `work` a worker of its own, once one is free.
  void with_device(const std::function<void(gpu::Device&)>& work);

 private:
  const Options& options_;
  std::optional<gpu::DeviceInfo> info_;
  std::counting_semaphore<> permits_{0};
  std::mutex mutex_;
  std::vector<std::unique_ptr<gpu::Device>> idle_;
};

}  // namespace atomcheck::engine
