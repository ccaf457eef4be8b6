#include <array>

#include "engine/gpu_runner.h"
#include "fuzz/case_sampler.h"
#include "fuzz/time_slice.h"

namespace atomcheck::fuzz {
namespace {

using generate::Source;
using pipeline::KernelRun;

constexpr std::size_t gpu_cases_per_slice = 4096;
constexpr std::size_t most_gpu_draws = 64 * gpu_cases_per_slice;

// Enough to trace a failed launch to one case of a slice's.
constexpr unsigned most_gpu_stops = 32;

// A worker can die through no fault of the kernel, for want of memory or at a signal. Its launch
// then runs again on the next one, and is judged like any other.
class RevivingDevice final : public gpu::Device {
 public:
  RevivingDevice(gpu::Device& device, unsigned& deaths) : device_(device), deaths_(deaths) {}

  const gpu::DeviceInfo& info() const override { return device_.info(); }

  gpu::Launch run(const gpu::Kernel& kernel, const launch::Image& image,
                  const gpu::Limits& limits) override {
    gpu::Launch launched = device_.run(kernel, image, limits);
    if (!launched.worker_died) return launched;
    ++deaths_;
    return device_.run(kernel, image, limits);
  }

 private:
  gpu::Device& device_;
  unsigned& deaths_;
};

class GpuSlice {
 public:
  GpuSlice(TimeSlice& slice, engine::Simulation& simulation, gpu::Device& device, KindSet simulated)
      : slice_(slice),
        simulation_(simulation),
        device_(device, slice.dead_workers),
        simulated_(simulated),
        sampler_(simulation.domain(), slice.shard, slice.seed, Engine::gpu, slice.pool) {}

  void run() {
    if (slice_.is_first())
      with_runner([&](const KernelRun& kernel) { slice_.run_fixed_cases(kernel); });
    run_all(std::move(slice_.saved_cases));
    std::vector<Input> cases;
    for (std::size_t draw = 0; draw < most_gpu_draws && cases.size() < gpu_cases_per_slice;
         ++draw) {
      if (std::optional<Input> made = sampler_.sample()) cases.push_back(std::move(*made));
    }
    run_all(std::move(cases));
    if (is_quick_) run_histories();
  }

 private:
  // A runner that has stopped runs nothing more, so each piece of work gets a new one. Returns
  // whether it got through.
  bool with_runner(const std::function<void(const KernelRun&)>& work) {
    // A stop may have been a kernel that does not end, so after one none runs without a deadline.
    if (slice_.has_stopped) simulated_.insert(Kind::hang);
    engine::GpuRunner runner(device_, simulation_, simulated_);
    triage::Triager triager(runner, simulation_, slice_.builder, slice_.options.seed);
    triager.adopt(slice_.policy);
    work({runner, simulation_, triager, slice_.builder, true});
    is_quick_ = runner.can_go_larger();
    if (!runner.stopped()) {
      slice_.policy = triager.learned();
      return true;
    }
    slice_.builder.give_up(runner.stop_reason());
    slice_.has_stopped = true;
    ++stops_;
    return false;
  }

  // After a stop, what was not judged runs again in halves, so only the case at fault is lost.
  void run_all(std::vector<Input> cases) {
    if (cases.empty() || stops_ > most_gpu_stops || slice_.is_over()) return;
    std::vector<Case> inputs;
    inputs.reserve(cases.size());
    for (const Input& made : cases) inputs.push_back(made.input);

    std::vector<bool> judged(cases.size());
    const bool got_through = with_runner([&](const KernelRun& kernel) {
      kernel.runner.run(inputs, 0, [&](const Case& input, const engine::Trial& trial) {
        const auto index = static_cast<std::size_t>(&input - inputs.data());
        if (trial.history.ending == Ending::inconclusive) return false;
        const std::size_t findings = slice_.builder.findings().size();
        kernel.triager.examine(input, trial, !judged[index]);
        slice_.record_recipe(cases[index], findings);
        judged[index] = true;
        return false;
      });
    });
    if (got_through || cases.size() == 1) return;

    std::array<std::vector<Input>, 2> halves;
    std::size_t left = 0;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      if (!judged[index]) halves[left++ % 2].push_back(std::move(cases[index]));
    }
    for (std::vector<Input>& half : halves) run_all(std::move(half));
  }

  // They grow step by step, for as long as the subject is quick enough and has shown no fault.
  void run_histories() {
    with_runner([&](const KernelRun& kernel) {
      for (const Source size : {Source::calls_16k, Source::calls_64k, Source::calls_256k}) {
        const KindSet found = slice_.builder.kinds_in(simulation_.domain().space);
        const bool has_fault = (found | all_caveats) != all_caveats;
        if (has_fault || !kernel.runner.can_go_larger() || slice_.is_over()) return;
        const Input made = sampler_.sample_history(size);
        const std::size_t findings = slice_.builder.findings().size();
        kernel.triager.run({&made.input, 1}, 0);
        slice_.record_recipe(made, findings);
        // Other kernels are waiting for their first slice.
        if (slice_.is_first()) return;
      }
    });
  }

  TimeSlice& slice_;
  engine::Simulation& simulation_;
  RevivingDevice device_;
  KindSet simulated_;
  CaseSampler sampler_;
  unsigned stops_ = 0;
  bool is_quick_ = false;  // by the last runner's last launch
};

}  // namespace

void fuzz_on_gpu(TimeSlice& slice, engine::Simulation& simulation, gpu::Device& device,
                 KindSet simulated) {
  GpuSlice(slice, simulation, device, simulated).run();
}

}  // namespace atomcheck::fuzz
