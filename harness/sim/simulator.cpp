#include "sim/simulator.h"

#include <utility>

#include "sim/machine.h"
#include "sim/watchdog.h"

namespace atomcheck::sim {

struct Simulator::State {
  explicit State(std::shared_ptr<const ir::Program> source)
      : program(std::move(source)), machine(*program) {}

  std::shared_ptr<const ir::Program> program;
  Machine machine;
};

Simulator::Simulator(std::shared_ptr<const ir::Program> program)
    : state_(std::make_unique<State>(std::move(program))) {}

Simulator::Simulator(const Simulator& other) : Simulator(other.state_->program) {}

Simulator::~Simulator() = default;

Run Simulator::run(const launch::Image& image, Scheduler& scheduler, const Options& options) {
  Machine& machine = state_->machine;
  Run run;
  try {
    machine.launch(image, scheduler, options, run);
    while (!machine.finished()) {
      if (is_stalled(machine)) {
        resolve_stall(machine);
      } else {
        machine.step_by_schedule();
      }
    }
    run.outcome.gap_changes = machine.memory().gap_changes();
    machine.hold_to_claim();
  } catch (const Halt& halt) {
    machine.abandon_calls();
    run.outcome.ending = halt.ending;
    run.outcome.detail = halt.detail;
    run.stopped_at = halt.at;
    run.deadlocked = halt.deadlocked;
  }
  return run;
}

}  // namespace atomcheck::sim
