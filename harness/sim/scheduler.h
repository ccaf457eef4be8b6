// Every choice that the simulated machine leaves open goes through a scheduler. Choice 0 is always
// the plain one: the first runnable task, the fresh value, the whole warp.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace atomcheck::sim {

// A thread, or below sm_70 a warp.
using TaskId = std::uint32_t;

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // The position in `runnable` of the task that steps next. Asked only when there is a choice.
  virtual std::uint32_t pick_task(std::span<const TaskId> runnable) = 0;

  // One of `options` (at least two): how stale a load is, which lane goes first, and the like.
  virtual std::uint32_t pick_option(std::uint32_t options) = 0;

  // The task slept or failed to make progress, so others should get a turn.
  virtual void on_yield(TaskId /*task*/) {}
};

std::unique_ptr<Scheduler> random_scheduler(std::uint64_t seed);

// Random priorities, changed at `depth` - 1 of about `steps` steps.
std::unique_ptr<Scheduler> pct_scheduler(std::uint64_t seed, unsigned depth, std::uint32_t steps);

// Lets another task take several steps between any two of the first task's, so that it keeps
// losing for as long as the others have work.
std::unique_ptr<Scheduler> starving_scheduler(std::uint64_t seed);

// Repeats recorded choices. One that does not fit, or is missing, becomes a plain one.
std::unique_ptr<Scheduler> replay_scheduler(std::vector<std::uint32_t> choices);

// Walks through every schedule of a case, one for each run. A task that has yielded a few times
// in a run goes on only when no other can.
class DepthFirstScheduler final : public Scheduler {
 public:
  std::uint32_t pick_task(std::span<const TaskId> runnable) override;
  std::uint32_t pick_option(std::uint32_t options) override;
  void on_yield(TaskId task) override;

  // Moves on to the next schedule. False when the last one has been run.
  bool advance();

 private:
  struct Choice {
    std::uint32_t taken;
    std::uint32_t options;
  };
  std::vector<Choice> path_;
  std::size_t depth_ = 0;
  std::vector<std::uint32_t> yields_;  // of each task, in this run
};

}  // namespace atomcheck::sim
