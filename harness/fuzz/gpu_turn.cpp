#include <array>

#include "campaign/gpu_runner.h"
#include "fuzz/dealer.h"
#include "fuzz/turn.h"

namespace atomcheck::fuzz {
namespace {

using campaign::Bench;
using generate::Source;

constexpr std::size_t gpu_cases_per_turn = 4096;
constexpr std::size_t most_gpu_draws = 64 * gpu_cases_per_turn;

// Enough to trace a failed launch to one case of a turn's.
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

class GpuTurn {
 public:
  GpuTurn(Turn& turn, campaign::Simulation& simulation, gpu::Device& device, KindSet simulated)
      : turn_(turn),
        simulation_(simulation),
        device_(device, turn.dead_workers),
        simulated_(simulated),
        dealer_(simulation.domain(), turn.shard, turn.seed, Engine::gpu, turn.pool) {}

  void take() {
    if (turn_.is_opening()) with_runner([&](const Bench& bench) { turn_.open(bench); });
    run_all(std::move(turn_.saved_cases));
    std::vector<Made> cases;
    for (std::size_t draw = 0; draw < most_gpu_draws && cases.size() < gpu_cases_per_turn; ++draw) {
      if (std::optional<Made> made = dealer_.deal()) cases.push_back(std::move(*made));
    }
    run_all(std::move(cases));
    if (is_quick_) run_histories();
  }

 private:
  // A runner that has stopped runs nothing more, so each piece of work gets a new one. Returns
  // whether it got through.
  bool with_runner(const std::function<void(const Bench&)>& work) {
    // A stop may have been a kernel that does not end, so after one none runs without a deadline.
    if (turn_.has_stopped) simulated_.insert(Kind::hang);
    campaign::GpuRunner runner(device_, simulation_, simulated_);
    campaign::Examiner examiner(runner, simulation_, turn_.ledger, turn_.options.seed);
    examiner.adopt(turn_.policy);
    work({runner, simulation_, examiner, turn_.ledger, true});
    is_quick_ = runner.can_go_larger();
    if (!runner.stopped()) {
      turn_.policy = examiner.learned();
      return true;
    }
    turn_.ledger.count_trial({.history = {Ending::inconclusive, runner.stop_reason()}});
    turn_.has_stopped = true;
    ++stops_;
    return false;
  }

  // After a stop, what was not judged runs again in halves, so only the case at fault is lost.
  void run_all(std::vector<Made> cases) {
    if (cases.empty() || stops_ > most_gpu_stops || turn_.is_over()) return;
    std::vector<Case> inputs;
    inputs.reserve(cases.size());
    for (const Made& made : cases) inputs.push_back(made.input);

    std::vector<bool> judged(cases.size());
    const bool got_through = with_runner([&](const Bench& bench) {
      bench.runner.run(inputs, 0, [&](const Case& input, const campaign::Trial& trial) {
        const auto index = static_cast<std::size_t>(&input - inputs.data());
        if (trial.history.ending == Ending::inconclusive) return false;
        const std::size_t findings = turn_.ledger.findings().size();
        bench.examiner.examine(input, trial, !judged[index]);
        turn_.credit(cases[index], findings);
        judged[index] = true;
        return false;
      });
    });
    if (got_through || cases.size() == 1) return;

    std::array<std::vector<Made>, 2> halves;
    std::size_t left = 0;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      if (!judged[index]) halves[left++ % 2].push_back(std::move(cases[index]));
    }
    for (std::vector<Made>& half : halves) run_all(std::move(half));
  }

  // They grow step by step, for as long as the subject is quick enough and has shown no fault.
  void run_histories() {
    with_runner([&](const Bench& bench) {
      for (const Source size : {Source::calls_16k, Source::calls_64k, Source::calls_256k}) {
        const KindSet found = turn_.ledger.kinds_in(simulation_.domain().space);
        const bool has_fault = (found | all_caveats) != all_caveats;
        if (has_fault || !bench.runner.can_go_larger() || turn_.is_over()) return;
        const Made made = dealer_.deal_history(size);
        const std::size_t findings = turn_.ledger.findings().size();
        bench.examiner.run({&made.input, 1}, 0);
        turn_.credit(made, findings);
        // Other kernels are waiting for their first turn.
        if (turn_.is_opening()) return;
      }
    });
  }

  Turn& turn_;
  campaign::Simulation& simulation_;
  RevivingDevice device_;
  KindSet simulated_;
  Dealer dealer_;
  unsigned stops_ = 0;
  bool is_quick_ = false;  // by the last runner's last launch
};

}  // namespace

void take_on_gpu(Turn& turn, campaign::Simulation& simulation, gpu::Device& device,
                 KindSet simulated) {
  GpuTurn(turn, simulation, device, simulated).take();
}

}  // namespace atomcheck::fuzz
