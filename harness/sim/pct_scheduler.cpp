// Probabilistic concurrency testing: the runnable task of highest priority always runs.
#include <algorithm>
#include <functional>

#include "model/case.h"
#include "sim/random.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

// On some seeds a task keeps its priority through this many yields, so that code which gives up
// after a number of attempts gets to do so.
constexpr std::uint32_t long_patience = 100;

class PctScheduler final : public Scheduler {
 public:
  PctScheduler(std::uint64_t seed, unsigned depth, std::uint32_t steps)
      : rng_(seed),
        patience_(rng_.below(4) == 0 ? long_patience : 1),
        first_warp_lags_(rng_.below(2) == 0) {
    for (unsigned change = 1; change < depth; ++change) changes_.push_back(rng_.below(steps));
    std::ranges::sort(changes_, std::greater{});
  }

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    // The same task again, without a search, while the list looks the same.
    if (runnable.size() != known_size_ || runnable[position_] != leader_) elect(runnable);
    for (; !changes_.empty() && changes_.back() <= step_; changes_.pop_back()) demote(leader_);
    ++step_;
    return position_;
  }

  std::uint32_t pick_option(std::uint32_t options) override { return rng_.option(options); }

  void on_yield(TaskId task) override {
    if (++yields_ % patience_ == 0) demote(task);
  }

 private:
  std::int64_t& priority(TaskId task) {
    while (priorities_.size() <= task) {
      const bool lags = first_warp_lags_ && priorities_.size() < warp_size;
      priorities_.push_back(static_cast<std::int64_t>(rng_.bits() >> (lags ? 32 : 1)));
    }
    return priorities_[task];
  }

  void elect(std::span<const TaskId> runnable) {
    const auto best =
        std::ranges::max_element(runnable, {}, [this](TaskId task) { return priority(task); });
    position_ = static_cast<std::uint32_t>(best - runnable.begin());
    leader_ = *best;
    known_size_ = runnable.size();
  }

  void demote(TaskId task) {
    priority(task) = --lowest_;
    known_size_ = 0;
  }

  Random rng_;
  std::uint32_t patience_;
  // It usually finishes a block's work, and by chance 32 threads would hardly all be slow.
  bool first_warp_lags_;
  std::vector<std::uint32_t> changes_;  // the steps after which the leader is demoted, last first
  std::vector<std::int64_t> priorities_;
  std::int64_t lowest_ = 0;
  std::uint32_t step_ = 0;
  std::uint32_t yields_ = 0;
  TaskId leader_ = 0;
  std::uint32_t position_ = 0;
  std::size_t known_size_ = 0;
};

}  // namespace

std::unique_ptr<Scheduler> pct_scheduler(std::uint64_t seed, unsigned depth, std::uint32_t steps) {
  return std::make_unique<PctScheduler>(seed, depth, steps);
}

}  // namespace atomcheck::sim
