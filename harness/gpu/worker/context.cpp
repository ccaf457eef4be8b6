#include "gpu/worker/context.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gpu/implicit_kernels.h"
#include "launch/implicit_abi.h"
#include "launch/phases.h"
#include "ptx/module.h"

namespace atomcheck::gpu {
namespace {

constexpr std::size_t most_loaded_modules = 8;

int attribute_of(CUdevice device, CUdevice_attribute attribute) {
  int value = 0;
  ATOMCHECK_CALL(cuDeviceGetAttribute, &value, attribute, device);
  return value;
}

CUmodule load_text(const std::string& ptx) {
  std::array<char, 2048> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  try {
    ATOMCHECK_CALL(cuModuleLoadDataEx, &module, ptx.c_str(), options.size(), options.data(),
                   values.data());
  } catch (const DriverError& error) {
    throw DriverError(error.result(), fmt::format("{} {}", error.what(), log.data()));
  }
  return module;
}

// An old driver refuses a PTX version that it does not know, even if the code needs nothing new.
CUmodule load_any_version(const std::string& ptx) {
  try {
    return load_text(ptx);
  } catch (const DriverError& too_new) {
    if (too_new.result() != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) throw;
    for (const std::string& older : ptx::Module(ptx).with_older_versions()) {
      try {
        return load_text(older);
      } catch (const DriverError& error) {
        if (error.result() == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) break;
      }
    }
    throw DriverError(too_new.result(), fmt::format("{}; update the driver", too_new.what()));
  }
}

CUfunction function_of(CUmodule module, const char* entry) {
  CUfunction function = nullptr;
  ATOMCHECK_CALL(cuModuleGetFunction, &function, module, entry);
  return function;
}

CUdeviceptr variable_of(CUmodule module, std::string_view name) {
  CUdeviceptr address = 0;
  ATOMCHECK_CALL(cuModuleGetGlobal, &address, nullptr, module, std::string(name).c_str());
  return address;
}

std::vector<std::uint32_t> expired_loops(CUmodule module) {
  std::vector<std::uint32_t> loops(ptx::expiry_slots);
  ATOMCHECK_CALL(cuMemcpyDtoH, loops.data(), variable_of(module, ptx::expired_variable),
                 loops.size() * sizeof loops[0]);
  if (std::ranges::max(loops) == 0) loops.clear();
  return loops;
}

}  // namespace

Context::Context(int ordinal) {
  ATOMCHECK_CALL(cuInit, 0);
  int count = 0;
  ATOMCHECK_CALL(cuDeviceGetCount, &count);
  if (ordinal >= count) {
    throw DriverError(CUDA_ERROR_INVALID_DEVICE,
                      fmt::format("there is no GPU {}: the driver sees {}", ordinal, count));
  }
  CUdevice device = 0;
  ATOMCHECK_CALL(cuDeviceGet, &device, ordinal);
  std::array<char, 256> name{};
  ATOMCHECK_CALL(cuDeviceGetName, name.data(), name.size(), device);
  info_.name = name.data();
  info_.visible_devices = count;
  info_.capability = 10 * attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info_.has_watchdog = attribute_of(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  ATOMCHECK_CALL(cuDeviceTotalMem, &info_.memory_bytes, device);
  ATOMCHECK_CALL(cuDriverGetVersion, &info_.driver_version);
  info_.is_exclusive =
      attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
  // Drivers and headers before CUDA 12.3 lack this attribute.
  constexpr auto mps_enabled = static_cast<CUdevice_attribute>(133);
  info_.is_under_mps = info_.driver_version >= 12030 && attribute_of(device, mps_enabled) != 0;

  CUcontext context = nullptr;
  ATOMCHECK_CALL(cuDevicePrimaryCtxRetain, &context, device);
  ATOMCHECK_CALL(cuCtxSetCurrent, context);
}

// Loading a module is what gives its variables their initial values.
Launch Context::run(const Kernel& kernel, const Order& order, std::span<std::uint8_t> arena) {
  if (order.phases.afresh && modules_.contains(kernel.ptx)) unload(kernel.ptx);
  if (order.phases.setup && !modules_.contains(kernel.ptx)) {
    Launch setup = launch_phase(kernel, launch::Phase::setup, order.limits);
    if (!setup.expired.empty()) return setup;
  }
  phase_ = launch::Phase::main;
  Launch launch = launch_once(kernel, order, arena);
  if (order.phases.verify && launch.expired.empty()) {
    Launch verify = launch_phase(kernel, launch::Phase::verify, order.limits);
    if (!verify.expired.empty()) return verify;
  }
  return launch;
}

Launch Context::launch_phase(const Kernel& kernel, launch::Phase phase, const Limits& limits) {
  phase_ = phase;
  launch::Image image = launch::image_of(phase);
  return launch_once(
      kernel,
      {.blocks = image.blocks, .threads_per_block = image.threads_per_block, .limits = limits},
      image.arena);
}

Launch Context::launch_once(const Kernel& kernel, const Order& order,
                            std::span<std::uint8_t> arena) {
  const Duration deadline = order.limits.deadline;
  CUmodule module = module_for(kernel.ptx);
  CUfunction function = function_of(module, kernel.entry.c_str());
  const std::int64_t nanoseconds = deadline.count();
  if (nanoseconds != 0) {
    ATOMCHECK_CALL(cuMemcpyHtoD, variable_of(module, ptx::deadline_variable), &nanoseconds,
                   sizeof nanoseconds);
  }
  const bool is_implicit = order.implicit.bytes != 0;
  reserve(arena.size());
  ATOMCHECK_CALL(cuMemcpyHtoD, arena_, arena.data(), arena.size() - order.implicit.bytes);
  if (is_implicit) start_implicit_kernel(write_calls_entry, order);
  std::array<void*, 1> parameters{&arena_};

  const auto start = std::chrono::steady_clock::now();
  const Axes& grid = order.grid_axes;
  const Axes& block = order.block_axes;
  ATOMCHECK_CALL(cuLaunchKernel, function, grid.x(order.blocks), grid.y, grid.z,
                 block.x(order.threads_per_block), block.y, block.z, order.dynamic_shared_bytes,
                 nullptr, parameters.data(), nullptr);
  const CUresult ending = ATOMCHECK_DRIVER(cuStreamSynchronize)(nullptr);
  Launch launch{.elapsed = std::chrono::steady_clock::now() - start};
  if (ending != CUDA_SUCCESS && nanoseconds != 0 && launch.elapsed > deadline) {
    // A thread that is steered out of its loop may fault on the way, through no fault of the code.
    return {{Ending::inconclusive, "the kernel faulted after its deadline"}, {1}, launch.elapsed};
  }
  check(ending, "cuStreamSynchronize");

  if (nanoseconds != 0) launch.expired = expired_loops(module);
  if (!launch.expired.empty()) {
    // A loop that was cut short may have left a lock taken.
    unload(kernel.ptx);
  } else if (order.limits.keeps_arena) {
    if (is_implicit) launch.clearance = check_history(order);
    if (launch.clearance == Clearance::unknown) {
      ATOMCHECK_CALL(cuMemcpyDtoH, arena.data(), arena_, arena.size());
    }
  }
  return launch;
}

void Context::start_implicit_kernel(const char* entry, const Order& order) {
  if (implicit_kernels_ == nullptr) implicit_kernels_ = load_text(implicit_kernels_ptx());
  std::array<void*, 1> parameters{&arena_};
  ATOMCHECK_CALL(cuLaunchKernel, function_of(implicit_kernels_, entry),
                 order.implicit.kernel_blocks, 1, 1, launch::implicit_kernel_threads, 1, 1, 0,
                 nullptr, parameters.data(), nullptr);
}

Clearance Context::check_history(const Order& order) {
  start_implicit_kernel(check_history_entry, order);
  launch::ImplicitHeader header;
  const CUdeviceptr slots = arena_ + order.arena_bytes - order.implicit.bytes;
  ATOMCHECK_CALL(cuMemcpyDtoH, &header, slots - sizeof header, sizeof header);
  return header.clearance(order.implicit.kernel_blocks);
}

CUmodule Context::module_for(const std::string& ptx) {
  if (const auto loaded = modules_.find(ptx); loaded != modules_.end()) return loaded->second;
  if (modules_.size() == most_loaded_modules) {
    while (!modules_.empty()) unload(modules_.begin()->first);
  }
  return modules_.emplace(ptx, load_any_version(ptx)).first->second;
}

void Context::unload(const std::string& ptx) {
  const auto loaded = modules_.find(ptx);
  ATOMCHECK_CALL(cuModuleUnload, loaded->second);
  modules_.erase(loaded);
}

void Context::reserve(std::size_t arena_bytes) {
  if (arena_bytes <= arena_capacity_) return;
  if (arena_ != 0) ATOMCHECK_CALL(cuMemFree, arena_);
  arena_capacity_ = arena_bytes + arena_bytes / 2;
  ATOMCHECK_CALL(cuMemAlloc, &arena_, arena_capacity_);
}

}  // namespace atomcheck::gpu
