#include <algorithm>

#include "sim/scheduler.h"

namespace atomcheck::sim {
namespace {

// A loop that counts its attempts never repeats a state, so only this bound ends its schedules.
constexpr std::uint32_t max_yields_explored = 3;

}  // namespace

std::uint32_t DepthFirstScheduler::pick_task(std::span<const TaskId> runnable) {
  const auto yields_of = [this](TaskId task) { return task < yields_.size() ? yields_[task] : 0; };
  const auto is_eager = [&](TaskId task) { return yields_of(task) < max_yields_explored; };
  const auto eager = static_cast<std::uint32_t>(std::ranges::count_if(runnable, is_eager));
  if (eager == 0) {
    const auto most_patient = std::ranges::min_element(runnable, {}, yields_of);
    return static_cast<std::uint32_t>(most_patient - runnable.begin());
  }
  std::uint32_t to_skip = eager == 1 ? 0 : pick_option(eager);
  std::uint32_t position = 0;
  while (!is_eager(runnable[position]) || to_skip-- > 0) ++position;
  return position;
}

std::uint32_t DepthFirstScheduler::pick_option(std::uint32_t options) {
  if (depth_ == path_.size()) path_.push_back({0, options});
  return std::min(path_[depth_++].taken, options - 1);
}

void DepthFirstScheduler::on_yield(TaskId task) {
  if (yields_.size() <= task) yields_.resize(task + 1);
  ++yields_[task];
}

bool DepthFirstScheduler::advance() {
  path_.resize(depth_);
  depth_ = 0;
  yields_.clear();
  while (!path_.empty() && ++path_.back().taken == path_.back().options) path_.pop_back();
  return !path_.empty();
}

}  // namespace atomcheck::sim
