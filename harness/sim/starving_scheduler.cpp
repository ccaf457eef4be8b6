#include <algorithm>
#include <optional>

#include "sim/random.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

class StarvingScheduler final : public Scheduler {
 public:
  // Two steps are enough for a load and a compare-and-swap, and make the rivals' work last longest.
  // Half the time, the rival instead goes on until it has changed memory, however long its call.
  StarvingScheduler(std::uint64_t seed, std::uint32_t head_start)
      : rng_(seed),
        until_change_(rng_.below(2) == 0),
        burst_(until_change_ ? 64 : 2 + rng_.option(5)),
        head_start_(head_start) {}

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    if (!victim_) victim_ = std::ranges::min(runnable);
    if (rival_steps_left_ == 0) {
      rival_steps_left_ = head_start_ == 0 ? burst_ : 0;
      head_start_ -= head_start_ == 0 ? 0 : 1;
      const auto victim = std::ranges::find(runnable, *victim_);
      if (victim != runnable.end()) return static_cast<std::uint32_t>(victim - runnable.begin());
    }
    if (rival_steps_left_ > 0) --rival_steps_left_;
    if (position_ >= runnable.size() || runnable[position_] != rival_) choose_rival(runnable);
    return position_;
  }

  // A rival that read a stale value would waste its turn.
  std::uint32_t pick_option(std::uint32_t /*options*/) override { return 0; }

  void on_step(TaskId task, const Effect& effect) override {
    if (until_change_ && task != victim_ && effect.changed != 0) rival_steps_left_ = 0;
  }

  void on_yield(TaskId task) override {
    if (task == rival_) rival_.reset();
  }

 private:
  void choose_rival(std::span<const TaskId> runnable) {
    position_ = rng_.below(runnable.size());
    if (runnable[position_] == victim_) position_ = (position_ + 1) % runnable.size();
    rival_ = runnable[position_];
  }

  Random rng_;
  bool until_change_;
  std::uint32_t burst_;
  std::uint32_t head_start_;
  std::uint32_t rival_steps_left_ = 0;
  std::optional<TaskId> victim_;
  std::optional<TaskId> rival_;
  std::uint32_t position_ = 0;  // the rival's
};

class GroupStarvingScheduler final : public Scheduler {
 public:
  GroupStarvingScheduler(std::uint64_t seed, std::uint32_t victims)
      : rng_(seed), victims_(victims) {}

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    const std::uint32_t start = rng_.below(runnable.size());
    for (std::uint32_t step = 0; step < runnable.size(); ++step) {
      const std::uint32_t position = (start + step) % runnable.size();
      if (is_victim(runnable[position]) == victims_turn_) return position;
    }
    return start;
  }

  std::uint32_t pick_option(std::uint32_t /*options*/) override { return 0; }

  void on_step(TaskId task, const Effect& effect) override {
    if (is_victim(task) && effect.reads_allocation) victims_turn_ = false;
    if (!is_victim(task) && effect.changes_allocation) victims_turn_ = true;
  }

  // Whoever waits for the other side must let it run.
  void on_yield(TaskId task) override { victims_turn_ = !is_victim(task); }

 private:
  bool is_victim(TaskId task) const { return task < victims_; }

  Random rng_;
  std::uint32_t victims_;
  bool victims_turn_ = true;
};

}  // namespace

std::unique_ptr<Scheduler> group_starving_scheduler(std::uint64_t seed, std::uint32_t victims) {
  return std::make_unique<GroupStarvingScheduler>(seed, victims);
}

std::unique_ptr<Scheduler> starving_scheduler(std::uint64_t seed, std::uint32_t head_start) {
  return std::make_unique<StarvingScheduler>(seed, head_start);
}

}  // namespace atomcheck::sim
