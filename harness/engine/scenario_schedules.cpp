#include "engine/scenario_schedules.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sim/random.h"

namespace atomcheck::engine {
namespace {

// The schedulers that rank or single out tasks search the list of them at every turn.
constexpr std::uint32_t most_ranked_threads = 2048;

// Runs one task for a while, and then another.
class BurstScheduler final : public sim::Scheduler {
 public:
  BurstScheduler(std::uint64_t seed, std::uint32_t mean_burst)
      : rng_(seed), mean_burst_(mean_burst) {}

  std::uint32_t pick_task(std::span<const sim::TaskId> runnable) override {
    const bool can_go_on = position_ < runnable.size() && runnable[position_] == task_;
    if (!can_go_on || rng_.below(mean_burst_) == 0) position_ = rng_.below(runnable.size());
    task_ = runnable[position_];
    return position_;
  }

  std::uint32_t pick_option(std::uint32_t options) override { return rng_.option(options); }

 private:
  sim::Random rng_;
  std::uint32_t mean_burst_;
  std::uint32_t position_ = 0;
  sim::TaskId task_ = ~sim::TaskId{0};
};

// Leaves the order of tasks to another scheduler, and takes the plain option all but one time in
// `rarity`. Some faults need one stale load among fresh ones, and others need them all stale.
class RareOptions final : public sim::Scheduler {
 public:
  RareOptions(std::unique_ptr<sim::Scheduler> order, std::uint64_t seed, std::uint32_t rarity)
      : order_(std::move(order)), rng_(seed), rarity_(rarity) {}

  std::uint32_t pick_task(std::span<const sim::TaskId> runnable) override {
    return order_->pick_task(runnable);
  }
  std::uint32_t pick_option(std::uint32_t options) override {
    return rng_.below(rarity_) == 0 ? 1 + rng_.below(options - 1) : 0;
  }
  void on_yield(sim::TaskId task) override { order_->on_yield(task); }
  void on_pause(sim::TaskId task, std::uint32_t instruction) override {
    order_->on_pause(task, instruction);
  }
  void on_step(sim::TaskId task, const sim::Effect& effect) override {
    order_->on_step(task, effect);
  }

 private:
  std::unique_ptr<sim::Scheduler> order_;
  sim::Random rng_;
  std::uint32_t rarity_;
};

std::unique_ptr<sim::Scheduler> any_order(sim::Random& rng, std::uint32_t threads,
                                          std::uint32_t steps) {
  if (rng.below(4) == 0) return sim::delaying_scheduler(rng.bits());
  const std::uint32_t roll = rng.below(threads <= most_ranked_threads && steps > 0 ? 10 : 5);
  if (roll < 2) return sim::random_scheduler(rng.bits());
  if (roll < 5) {
    const std::uint32_t mean_burst = 2U << rng.below(std::bit_width(steps / threads + 8));
    return std::make_unique<BurstScheduler>(rng.bits(), mean_burst);
  }
  if (roll < 9) return sim::pct_scheduler(rng.bits(), roll - 3, steps);
  const std::uint32_t head_start = rng.below(8);
  return sim::starving_scheduler(rng.bits(), head_start);
}

}  // namespace

std::unique_ptr<sim::Scheduler> ScenarioSchedules::draw(const Case& scenario,
                                                        std::uint64_t seed) const {
  constexpr auto rarities = std::to_array<std::uint32_t>({1, 2, 2, 4, 16});
  sim::Random rng(seed);
  std::unique_ptr<sim::Scheduler> order =
      any_order(rng, scenario.blocks * scenario.threads_per_block, usual_steps_);
  const std::uint32_t rarity = rarities[rng.below(rarities.size())];
  return std::make_unique<RareOptions>(std::move(order), rng.bits(), rarity);
}

// The shortest is the work itself, without the spinning that some schedules add. It creeps up, so
// that a run which ended early does not count for ever.
void ScenarioSchedules::note_length(std::uint32_t steps) {
  usual_steps_ = usual_steps_ == 0 ? steps : std::min(steps, usual_steps_ + usual_steps_ / 2 + 1);
}

}  // namespace atomcheck::engine
