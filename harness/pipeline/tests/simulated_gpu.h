// A GPU made of the simulator, for testing what drives one.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <mutex>

#include "gpu/implicit_kernels.h"
#include "launch/arena.h"
#include "launch/implicit_abi.h"
#include "manifest/manifest_file.h"
#include "pipeline/targets.h"
#include "ptx/module.h"
#include "sim/simulator.h"

namespace atomcheck::pipeline {

// What the stand-in does to each launch that ran to its end, and what it has seen.
struct Hardware {
  std::map<Space, std::shared_ptr<const ir::Program>> programs;
  std::function<void(const launch::Image&, gpu::Launch&)> tamper = [](auto&, auto&) {};
  unsigned capability = 90;
  std::size_t memory_bytes = 0;
  bool is_exclusive = false;
  bool is_under_mps = false;
  std::vector<std::string> names{"Simulated GPU"};  // of the visible devices
  std::map<int, unsigned> launches_on;
  std::mutex mutex;
  unsigned launches = 0;
  unsigned untouched_launches = 0;
  unsigned endless_launches = 0;
  unsigned cleared = 0;  // implicit cases
};

// A sweep has no cases, so the simulator is told that all of its arena is in bounds.
inline launch::Image with_bounds(launch::Image image) {
  const auto bytes = static_cast<std::uint32_t>(image.arena.size());
  if (image.allocations.empty()) image.allocations = {{0, image.blocks, 0, bytes, bytes - 32}};
  return image;
}

// A launch of one of the kernels of an implicit case, on an arena that holds the slots too.
inline launch::Image implicit_kernel_image(const launch::Image& image,
                                           std::vector<std::uint8_t> arena) {
  arena.resize(image.arena.size() + image.implicit.bytes, 0xee);
  return {.blocks = image.implicit.kernel_blocks,
          .threads_per_block = launch::implicit_kernel_threads,
          .arena = std::move(arena)};
}

inline std::vector<std::uint8_t> simulate_implicit_kernel(const char* entry,
                                                          const launch::Image& image) {
  static const ptx::Module kernels(gpu::implicit_kernels_ptx());
  sim::Run run = sim::Simulator(std::make_shared<ir::Program>(kernels.lower(entry)))
                     .run(with_bounds(image), *sim::random_scheduler(0),
                          {.stale_loads = false, .instruction_budget = 1'000'000'000});
  EXPECT_EQ(run.outcome.ending, Ending::completed) << run.outcome.detail;
  EXPECT_TRUE(run.outcome.violations.empty());
  return std::move(run.outcome.arena);
}

inline Clearance clearance_in(const std::vector<std::uint8_t>& arena, const launch::Image& image) {
  using Header = launch::ImplicitHeader;
  return launch::read_at<Header>(arena, image.arena.size() - sizeof(Header))
      .clearance(image.implicit.kernel_blocks);
}

class SimulatedDevice final : public gpu::Device {
 public:
  SimulatedDevice(Hardware& hardware, int ordinal)
      : hardware_(hardware),
        ordinal_(ordinal),
        info_{.name = hardware.names.at(ordinal),
              .capability = hardware.capability,
              .memory_bytes = hardware.memory_bytes,
              .visible_devices = static_cast<int>(hardware.names.size()),
              .is_exclusive = hardware.is_exclusive,
              .is_under_mps = hardware.is_under_mps} {}

  const gpu::DeviceInfo& info() const override { return info_; }

  gpu::Launch run(const gpu::Kernel&, const launch::Image& image,
                  const gpu::Limits& limits) override {
    const std::scoped_lock lock(hardware_.mutex);
    ++hardware_.launches_on[ordinal_];
    const bool has_deadline = limits.deadline.count() != 0;
    hardware_.untouched_launches += has_deadline ? 0 : 1;
    const bool is_implicit = image.implicit.bytes != 0;
    launch::Image main = with_bounds(image);
    if (is_implicit) {
      main.arena = simulate_implicit_kernel(gpu::write_calls_entry,
                                            implicit_kernel_image(image, image.arena));
    }
    sim::Run run =
        sim::Simulator(hardware_.programs.at(image.space))
            .run(main, *sim::random_scheduler(++hardware_.launches), {.stale_loads = false});
    gpu::Launch launched{{run.outcome.ending, "the GPU faulted", std::move(run.outcome.arena)}};
    if (run.outcome.ending == Ending::hang) {
      hardware_.endless_launches += has_deadline ? 0 : 1;
      return {.expired = {1}};
    }
    if (run.outcome.ending == Ending::completed) hardware_.tamper(image, launched);
    if (is_implicit && limits.keeps_arena && launched.outcome.ending == Ending::completed) {
      const launch::Image check = implicit_kernel_image(image, launched.outcome.arena);
      launched.clearance =
          clearance_in(simulate_implicit_kernel(gpu::check_history_entry, check), image);
      hardware_.cleared += launched.clearance == Clearance::unknown ? 0 : 1;
    }
    return launched;
  }

 private:
  Hardware& hardware_;
  int ordinal_;
  gpu::DeviceInfo info_;
};

class WithSimulatedGpu : public testing::Test {
 protected:
  WithSimulatedGpu() {
    options.open_device = [this](int ordinal) {
      return std::make_unique<SimulatedDevice>(hardware, ordinal);
    };
  }

  // Loads the first subject of a specimen, in global memory.
  void load(const std::string& name, probe::Purpose purpose = probe::Purpose::campaign) {
    subject = manifest::read_annotated_header(ATOMCHECK_SOURCE_DIR "/properties/specimens/" + name +
                                              ".cuh")[0];
    subject.expect.reset();
    subject.expect_on.clear();
    subject.spaces = {Space::global};
    const probe::Request request{subject, Arch{61}};
    probe = make_compiler(options).compile({&request, 1}, purpose)[0];
    const probe::Kernel& kernel = probe.kernels.at(0);
    hardware.programs[Space::global] =
        std::make_shared<ir::Program>(ptx::Module(kernel.ptx).lower(kernel.entry));
  }

  Hardware hardware;
  Subject subject;
  probe::Probe probe;
  Options options{.seed = 1,
                  .cases = 40,
                  .history_calls = 0,
                  .archs = {Arch{61}},
                  .engines = engine::Engines::gpu};
};

}  // namespace atomcheck::pipeline
