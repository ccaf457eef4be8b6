#include <utility>

#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

class ReplayScheduler final : public Scheduler {
 public:
  explicit ReplayScheduler(std::vector<std::uint32_t> choices) : choices_(std::move(choices)) {}

  std::uint32_t pick_task(std::span<const TaskId> runnable) override {
    return pick_option(static_cast<std::uint32_t>(runnable.size()));
  }

  std::uint32_t pick_option(std::uint32_t options) override {
    const std::uint32_t choice = next_ < choices_.size() ? choices_[next_++] : 0;
    return choice < options ? choice : 0;
  }

 private:
  std::vector<std::uint32_t> choices_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Scheduler> replay_scheduler(std::vector<std::uint32_t> choices) {
  return std::make_unique<ReplayScheduler>(std::move(choices));
}

}  // namespace atomcheck::sim
