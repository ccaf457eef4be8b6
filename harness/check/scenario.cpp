#include "check/scenario.h"

#include "support/hash.h"
#include "support/stop.h"

namespace atomcheck::check {
namespace {

constexpr std::uint64_t usual_simulated_runs = 10'000;
constexpr std::uint64_t usual_scenario_effort = 40'000'000;
constexpr std::uint64_t fewest_scenario_runs = 24;

// Each run loads the module anew.
constexpr std::uint64_t usual_gpu_runs = 100;

}  // namespace

void run_scenario(engine::Runner& runner, triage::Triager& triager,
                  const results::ResultBuilder& builder, std::optional<std::uint64_t> runs,
                  std::uint64_t seed) {
  const bool on_gpu = runner.engine() == Engine::gpu;
  const Case& input = runner.domain().scenario.value();
  const std::uint64_t most = runs.value_or(on_gpu ? usual_gpu_runs : usual_simulated_runs);
  const std::uint64_t limit = runner.effort() + usual_scenario_effort;
  for (std::uint64_t run = 0; run < most && !builder.is_inconclusive(); ++run) {
    throw_if_stopped();
    if (!runs && run >= fewest_scenario_runs && runner.effort() > limit) return;
    // Every further fault would cost a worker, or a deadline.
    if (on_gpu && builder.has_fault()) return;
    triager.run({&input, 1}, mix(seed, run));
  }
}

}  // namespace atomcheck::check
