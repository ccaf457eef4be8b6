// The machine's one source of choices. It asks the scheduler and records the answers, except while
// the watchdog is in charge, whose choices follow from the run so far.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/random.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {

enum class Regime : std::uint8_t { scheduled, regular, perturbed };

class Chooser {
 public:
  void reset(Scheduler& scheduler, std::vector<std::uint32_t>& record) {
    *this = {};
    scheduler_ = &scheduler;
    record_ = &record;
  }

  void set_regime(Regime regime) { regime_ = regime; }
  bool is_scheduled() const { return regime_ == Regime::scheduled; }
  Random& rng() { return rng_; }

  TaskId task(std::span<const TaskId> runnable) {
    if (runnable.size() == 1) return runnable.front();
    return runnable[record_->emplace_back(scheduler_->pick_task(runnable))];
  }

  std::uint32_t option(std::uint32_t options) {
    if (options < 2 || regime_ == Regime::regular) return 0;
    if (regime_ == Regime::perturbed) return rng_.below(options);
    return record_->emplace_back(scheduler_->pick_option(options));
  }

  void on_yield(TaskId task) { scheduler_->on_yield(task); }
  void on_pause(TaskId task, std::uint32_t instruction) {
    if (is_scheduled()) scheduler_->on_pause(task, instruction);
  }
  void on_step(TaskId task, const Effect& effect) { scheduler_->on_step(task, effect); }

 private:
  Scheduler* scheduler_ = nullptr;
  std::vector<std::uint32_t>* record_ = nullptr;
  Regime regime_ = Regime::scheduled;
  Random rng_{0};
};

}  // namespace atomcheck::sim
