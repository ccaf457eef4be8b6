#include <algorithm>
#include <set>

#include "sim/random.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

// Tasks that yield this often in a row are most likely waiting for one that is held.
constexpr std::uint32_t yields_before_release = 64;

class DelayingScheduler final : public Scheduler {
 public:
  explicit DelayingScheduler(std::uint64_t seed) : rng_(seed), rarity_(2 + rng_.below(3)) {}

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    const std::uint32_t start = rng_.below(runnable.size());
    while (true) {
      for (std::uint32_t step = 0; step < runnable.size(); ++step) {
        const std::uint32_t position = (start + step) % runnable.size();
        if (std::ranges::count(held_, runnable[position]) == 0) return position;
      }
      held_.pop_back();
    }
  }

  std::uint32_t pick_option(std::uint32_t options) override { return rng_.option(options); }

  void on_pause(TaskId task, std::uint32_t instruction) override {
    if (reached_.insert(instruction).second && rng_.below(rarity_) == 0) held_.push_back(task);
  }

  void on_yield(TaskId /*task*/) override {
    if (++yields_ % yields_before_release == 0 && !held_.empty()) held_.pop_back();
  }

 private:
  Random rng_;
  std::uint32_t rarity_;
  std::set<std::uint32_t> reached_;
  std::vector<TaskId> held_;  // the last is released first
  std::uint32_t yields_ = 0;
};

}  // namespace

std::unique_ptr<Scheduler> delaying_scheduler(std::uint64_t seed) {
  return std::make_unique<DelayingScheduler>(seed);
}

}  // namespace atomcheck::sim
