// Compares the simulator's bounds findings with compute-sanitizer's. The same probe runs one call
// on each element of small allocations, which on the GPU have exactly their size:
//
//   compute-sanitizer --padding 64 --destroy-on-device-error kernel --log-file sanitizer.log
//     compare_bounds PREBUILT_FOLDER SPECIMEN...
//
// The sanitizer stops a kernel at an access that it flags, so such a call never ends.

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "engine/simulation.h"
#include "gpu/worker/driver.h"
#include "launch/abi.h"
#include "launch/pack.h"
#include "manifest/manifest_file.h"
#include "pipeline/targets.h"
#include "ptx/module.h"

namespace atomcheck::agreement {
namespace {

constexpr std::uint32_t most_elements = 5;
constexpr std::size_t arena_bytes = 1024;
constexpr std::uint64_t deadline_nanoseconds = 1'000'000'000;

class SanitizedGpu {
 public:
  SanitizedGpu() {
    CUcontext context = nullptr;
    ATOMCHECK_CALL(cuInit, 0);
    ATOMCHECK_CALL(cuDevicePrimaryCtxRetain, &context, 0);
    ATOMCHECK_CALL(cuCtxSetCurrent, context);
    ATOMCHECK_CALL(cuMemAlloc, &arena_, arena_bytes);
  }

  void load(const probe::Kernel& kernel) {
    CUmodule module = nullptr;
    CUdeviceptr deadline = 0;
    ATOMCHECK_CALL(cuModuleLoadData, &module, ptx::Module(kernel.ptx).with_deadline().text.c_str());
    ATOMCHECK_CALL(cuModuleGetGlobal, &deadline, nullptr, module,
                   std::string(ptx::deadline_variable).c_str());
    ATOMCHECK_CALL(cuMemcpyHtoD, deadline, &deadline_nanoseconds, sizeof deadline_nanoseconds);
    ATOMCHECK_CALL(cuModuleGetFunction, &function_, module, kernel.entry.c_str());
  }

  bool stops(const Case& input, Format format) {
    const Case* const cases[] = {&input};
    const launch::Image image = launch::pack(cases, {format}, launch::Clock::engine);
    launch::Outcome outcome{.arena = image.arena};
    CUdeviceptr allocation = 0;
    ATOMCHECK_CALL(cuMemAlloc, &allocation, input.initial.size());
    ATOMCHECK_CALL(cuMemcpyHtoD, allocation, input.initial.data(), input.initial.size());
    move_window(outcome.arena, allocation);

    void* parameters[] = {&arena_};
    ATOMCHECK_CALL(cuMemcpyHtoD, arena_, outcome.arena.data(), outcome.arena.size());
    ATOMCHECK_CALL(cuLaunchKernel, function_, 1, 1, 1, 1, 1, 1, image.dynamic_shared_bytes, nullptr,
                   parameters, nullptr);
    ATOMCHECK_CALL(cuMemcpyDtoH, outcome.arena.data(), arena_, outcome.arena.size());
    ATOMCHECK_CALL(cuMemFree, allocation);
    return launch::unpack(cases, image, outcome).front().ending != Ending::completed;
  }

 private:
  // The probe finds its allocation by a 32-bit offset from the arena.
  void move_window(std::vector<std::uint8_t>& arena, CUdeviceptr allocation) const {
    const CUdeviceptr offset = allocation - atomcheck_guard_bytes - arena_;
    if (offset > std::numeric_limits<unsigned>::max()) {
      throw std::runtime_error("the driver put an allocation out of the probe's reach");
    }
    const auto window = static_cast<unsigned>(offset);
    std::memcpy(&arena[offsetof(AtomcheckBlock, atomcheck_window)], &window, sizeof window);
  }

  CUdeviceptr arena_ = 0;
  CUfunction function_ = nullptr;
};

struct Counts {
  unsigned calls = 0;
  unsigned flagged = 0;
  unsigned differences = 0;
};

void compare_kernel(const engine::Target& target, const probe::Kernel& kernel, SanitizedGpu& gpu,
                    Counts& counts) {
  engine::Simulation simulation(target, kernel);
  gpu.load(kernel);
  for (std::uint32_t count = 1; count <= most_elements; ++count) {
    for (std::uint32_t index = 0; index < count; ++index) {
      const Case input{
          .initial = std::vector<std::uint8_t>(count * bytes_of(target.probe.semantics.format)),
          .count = count,
          .calls = {{.index = index, .operand = 1}}};
      const History history = simulation.replay(input, {}, false).history;
      if (history.ending == Ending::hang || history.ending == Ending::inconclusive) continue;
      const bool flagged = history.ending != Ending::completed || !history.overruns.empty();
      ++counts.calls;
      counts.flagged += flagged ? 1 : 0;
      if (gpu.stops(input, target.probe.semantics.format) == flagged) continue;
      ++counts.differences;
      fmt::print("{} on sm_{}, element {} of {}: only {} flags it\n", target.subject.name,
                 target.arch.number, index, count, flagged ? "the simulator" : "the sanitizer");
    }
  }
}

Counts compare_specimen(const std::filesystem::path& file, const pipeline::Options& options,
                        SanitizedGpu& gpu) {
  Report report;
  const compile::Compiler compiler = pipeline::make_compiler(options);
  const auto requests =
      pipeline::requests_for(manifest::read_annotated_header(file), options, compiler, report);
  Counts counts;
  for (const engine::Target& target :
       pipeline::targets_of(requests, compiler.compile(requests, probe::Purpose::campaign))) {
    for (const probe::Kernel& kernel : target.probe.kernels) {
      if (kernel.space == Space::global) compare_kernel(target, kernel, gpu, counts);
    }
  }
  return counts;
}

bool compare_all(std::span<char*> arguments) {
  if (arguments.size() < 2) throw std::runtime_error("give a prebuilt folder, then specimens");
  const pipeline::Options options{.compiler = {.prebuilt = arguments.front()}};
  SanitizedGpu gpu;
  bool agree = true;
  for (const char* file : arguments.subspan(1)) {
    const Counts counts = compare_specimen(file, options, gpu);
    fmt::print("{}: {} calls, {} flagged by the simulator, {} differences\n", file, counts.calls,
               counts.flagged, counts.differences);
    agree &= counts.calls != 0 && counts.differences == 0;
  }
  return agree;
}

}  // namespace
}  // namespace atomcheck::agreement

int main(int count, char** arguments) try {
  return atomcheck::agreement::compare_all({arguments + 1, arguments + count}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "compare_bounds: %s\n", error.what());
  return 2;
}
