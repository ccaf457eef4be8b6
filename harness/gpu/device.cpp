#include "gpu/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "gpu/channel.h"
#include "gpu/shared_memory.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/process.h"
#include "support/stop.h"

namespace atomcheck::gpu {
namespace {

std::string worker_program() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("atomcheck-gpu-worker");
}

// One life of the worker process.
class Worker {
 public:
  Worker(int ordinal, const SharedMemory& memory)
      : ends_(Descriptor::socket_pair()),
        channel_(ends_.first.get()),
        child_({worker_program(), std::to_string(ordinal)},
               {.input = ends_.second.get(), .output = memory.descriptor()}) {
    ends_.second.close();
  }

  const Channel& channel() const { return channel_; }

 private:
  std::pair<Descriptor, Descriptor> ends_;
  Channel channel_;
  Child child_;
};

class WorkerDevice final : public Device {
 public:
  explicit WorkerDevice(int ordinal) : ordinal_(ordinal) { start(); }

  const DeviceInfo& info() const override { return info_; }

  Launch run(const Kernel& kernel, const launch::Image& image, const Limits& limits) override {
    Launch launch;
    try {
      if (!worker_) start();
      const Channel& channel = worker_->channel();
      channel.set_timeout(limits.timeout);
      const std::span<std::uint8_t> arena =
          memory_.first(image.arena.size() + image.implicit.bytes);
      std::ranges::copy(image.arena, arena.begin());
      const Order order{image.blocks,
                        image.threads_per_block,
                        image.dynamic_shared_bytes,
                        arena.size(),
                        limits,
                        image.block_axes,
                        image.grid_axes,
                        image.phases,
                        image.implicit};
      request(sending(channel), kernel, order);
      reply(receiving(channel), launch);
      if (limits.keeps_arena && launch.clearance == Clearance::unknown)
        launch.outcome.arena.assign(arena.begin(), arena.end());
    } catch (const ChannelError& error) {
      launch = {{Ending::inconclusive, fmt::format("the GPU worker {}", error.what())}};
      launch.worker_died = !error.timed_out();
    } catch (const UserError& error) {
      launch = {{Ending::inconclusive, fmt::format("the GPU was lost: {}", error.what())}};
    }
    if (launch.outcome.ending != Ending::completed) worker_.reset();
    // A stop kills the worker, which is no fault of the kernel.
    throw_if_stopped();
    return launch;
  }

 private:
  void start() {
    std::string problem;
    try {
      worker_.emplace(ordinal_, memory_);
      worker_->channel().set_timeout(Limits{}.timeout);
      greeting(receiving(worker_->channel()), problem, info_);
    } catch (const ChannelError& error) {
      problem = fmt::format("the GPU worker {} while it started", error.what());
    }
    throw_if_stopped();
    if (!problem.empty()) throw UserError(problem);
  }

  int ordinal_;
  DeviceInfo info_;
  SharedMemory memory_;
  std::optional<Worker> worker_;
};

}  // namespace

std::unique_ptr<Device> open_device(int ordinal) {
  return std::make_unique<WorkerDevice>(ordinal);
}

}  // namespace atomcheck::gpu
