#include "sim/simulator.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "launch/phases.h"
#include "sim/machine.h"
#include "sim/watchdog.h"

namespace atomcheck::sim {
namespace {

Run run_launch(Machine& machine, const launch::Image& image, Scheduler& scheduler,
               const Options& options) {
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

// One thread has no choices worth recording.
Run run_phase(Machine& machine, launch::Phase phase, const Options& options) {
  Run run = run_launch(machine, launch::image_of(phase), *replay_scheduler({}), options);
  if (run.outcome.ending != Ending::completed) {
    run.outcome.detail = launch::in_phase(phase, run.outcome.detail);
  }
  run.outcome.spans.clear();
  for (Event& event : run.trace) event.phase = phase;
  return run;
}

void append_verify(Run& run, Run verify) {
  run.outcome.ending = verify.outcome.ending;
  run.outcome.detail = std::move(verify.outcome.detail);
  run.stopped_at = verify.stopped_at;
  run.deadlocked = verify.deadlocked;
  run.instructions += verify.instructions;
  run.approximated |= verify.approximated;
  run.trace.insert(run.trace.end(), verify.trace.begin(), verify.trace.end());
  std::ranges::transform(run.outcomes, verify.outcomes, run.outcomes.begin(), std::bit_or());
}

}  // namespace

struct Simulator::State {
  explicit State(std::shared_ptr<const ir::Program> source)
      : program(std::move(source)), machine(*program) {}

  std::shared_ptr<const ir::Program> program;
  Machine machine;
  bool is_set_up = false;  // set-up does the same each time, so it runs once
};

Simulator::Simulator(std::shared_ptr<const ir::Program> program)
    : state_(std::make_unique<State>(std::move(program))) {}

Simulator::Simulator(const Simulator& other) : Simulator(other.state_->program) {}

Simulator::~Simulator() = default;

Run Simulator::run(const launch::Image& image, Scheduler& scheduler, const Options& options) {
  Machine& machine = state_->machine;
  if (image.phases.setup && !state_->is_set_up) {
    Run setup = run_phase(machine, launch::Phase::setup, options);
    if (setup.outcome.ending != Ending::completed) return setup;
    machine.keep_variables();
    state_->is_set_up = true;
  }
  Run run = run_launch(machine, image, scheduler, options);
  if (image.phases.verify && run.outcome.ending == Ending::completed) {
    append_verify(run, run_phase(machine, launch::Phase::verify, options));
  }
  return run;
}

}  // namespace atomcheck::sim
