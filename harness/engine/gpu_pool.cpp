#include "engine/gpu_pool.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"
#include "support/error.h"

namespace atomcheck::engine {
namespace {

// Each worker holds a context of its own, and while one's kernel runs the others judge.
constexpr std::size_t memory_per_worker = std::size_t{2} << 30;
constexpr std::size_t most_workers = 16;

}  // namespace

GpuPool::GpuPool(const Options& options, Report& report) : options_(options) {
  if (options.engines == Engines::sim) return;
  try {
    idle_.push_back(options.open_device(options.device));
    info_ = idle_.back()->info();
    permits_.release(workers());
  } catch (const UserError& error) {
    if (demands_gpu(options.engines)) {
      throw UserError(fmt::format("--engine {} needs a GPU, but {}; --engine sim needs none",
                                  options.engines == Engines::gpu ? "gpu" : "both", error.what()));
    }
    report.notes.push_back(fmt::format("the GPU is left out: {}", error.what()));
  }
}

unsigned GpuPool::workers() const {
  return std::clamp<std::size_t>(info().memory_bytes / memory_per_worker, 1, most_workers);
}

bool GpuPool::can_run(const Arch& arch) const {
  if (!info_) return false;
  return arch.suffix == "a" ? arch.number == info_->capability : arch.number <= info_->capability;
}

std::string GpuPool::mismatch(const Arch& arch) const {
  return fmt::format("the {} is sm_{}, and cannot run {} code", info().name, info().capability,
                     name_of(arch));
}

void GpuPool::with_device(const std::function<void(gpu::Device&)>& work) {
  permits_.acquire();
  const std::shared_ptr<void> permit(nullptr, [&](void*) { permits_.release(); });
  std::unique_ptr<gpu::Device> device;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    device = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!device) device = options_.open_device(options_.device);
  work(*device);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(device));
}

}  // namespace atomcheck::engine
