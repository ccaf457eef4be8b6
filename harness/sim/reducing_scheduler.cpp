// Sleep sets: once every schedule that starts with a step has been run, that step's task sleeps in
// the schedules that start otherwise, until some step is taken that does not commute with it.
#include <algorithm>

#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

bool commute(const Effect& a, const Effect& b) {
  const auto precedes = [](const Effect& first, const Effect& second) {
    return (first.changed & second.accessed) != 0 || (first.ends_call && second.begins_call);
  };
  return !a.synchronises && !b.synchronises && !precedes(a, b) && !precedes(b, a);
}

void include(Effect& all, const Effect& more) {
  all.accessed |= more.accessed;
  all.changed |= more.changed;
  all.begins_call |= more.begins_call;
  all.ends_call |= more.ends_call;
  all.synchronises |= more.synchronises;
}

}  // namespace

ReducingScheduler::Node& ReducingScheduler::enter(std::uint32_t choice) {
  if (depth_ == nodes_.size() || nodes_[depth_].choice != choice) nodes_.resize(depth_ + 1);
  nodes_[depth_].choice = choice;
  return nodes_[depth_++];
}

std::uint32_t ReducingScheduler::pick_task(std::span<const TaskId> runnable) {
  std::vector<TaskId> awake(runnable.begin(), runnable.end());
  std::erase_if(awake, [this](TaskId task) { return asleep_.contains(task); });
  is_repeat_ |= awake.empty();
  if (is_repeat_) return 0;

  const TaskId task = awake[walk_.pick_task(awake)];
  picked_at_ = depth_;
  for (const auto& [earlier, effect] : enter(task).tried) {
    if (earlier != task) asleep_[earlier] = effect;
  }
  return static_cast<std::uint32_t>(std::ranges::find(runnable, task) - runnable.begin());
}

std::uint32_t ReducingScheduler::pick_option(std::uint32_t options) {
  return is_repeat_ ? 0 : enter(walk_.pick_option(options)).choice;
}

void ReducingScheduler::on_step(TaskId task, const Effect& effect) {
  if (picked_at_) include(nodes_[*picked_at_].tried[task], effect);
  picked_at_.reset();
  is_repeat_ |= asleep_.contains(task);
  std::erase_if(asleep_, [&](const auto& sleeper) { return !commute(sleeper.second, effect); });
}

bool ReducingScheduler::advance() {
  depth_ = 0;
  asleep_.clear();
  picked_at_.reset();
  is_repeat_ = false;
  return walk_.advance();
}

}  // namespace atomcheck::sim
