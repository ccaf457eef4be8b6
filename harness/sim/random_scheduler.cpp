#include "sim/random.h"
#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

class RandomScheduler final : public Scheduler {
 public:
  explicit RandomScheduler(std::uint64_t seed) : rng_(seed) {}

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    return rng_.below(runnable.size());
  }

  std::uint32_t pick_option(std::uint32_t options) override { return rng_.option(options); }

 private:
  Random rng_;
};

}  // namespace

std::unique_ptr<Scheduler> random_scheduler(std::uint64_t seed) {
  return std::make_unique<RandomScheduler>(seed);
}

}  // namespace atomcheck::sim
