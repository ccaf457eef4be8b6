#include "engine/gpu_pool.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::engine {
namespace {

// Each worker holds a context of its own, and while one's kernel runs the others judge.
constexpr std::size_t memory_per_worker = std::size_t{2} << 30;
constexpr std::size_t most_workers = 16;

}  // namespace

GpuPool::GpuPool(OpenDevice open, int ordinal) : open_(std::move(open)), ordinal_(ordinal) {
  info_ = idle_.emplace_back(open_(ordinal_))->info();
  permits_.release(workers());
}

unsigned GpuPool::workers() const {
  if (info_.is_exclusive) return 1;
  return std::clamp<std::size_t>(info().memory_bytes / memory_per_worker, 1, most_workers);
}

bool GpuPool::can_run(const Arch& arch) const {
  if (arch.suffix == "f" && arch.number / 10 != info_.capability / 10) return false;
  return arch.suffix == "a" ? arch.number == info_.capability : arch.number <= info_.capability;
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
  if (!device) device = open_(ordinal_);
  work(*device);
  const std::scoped_lock lock(mutex_);
  idle_.push_back(std::move(device));
}

}  // namespace atomcheck::engine
