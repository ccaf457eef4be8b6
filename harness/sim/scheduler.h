// Every choice that the simulated machine leaves open goes through a scheduler. Choice 0 is always
// the plain one: the first runnable task, the fresh value, the whole warp.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace atomcheck::sim {

// A thread, or below sm_70 a warp.
using TaskId = std::uint32_t;

// What one step did that another's outcome could depend on.
struct Effect {
  std::uint64_t accessed = 0;  // a bit for each granule of memory; several may share one
  std::uint64_t changed = 0;
  bool reads_allocation = false;  // the case's, and not the subject's own variables
  bool changes_allocation = false;
  bool begins_call = false;
  bool ends_call = false;
  bool synchronises = false;  // any other way of meeting a task: a fence, a collective, a barrier
};

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // The position in `runnable` of the task that steps next. Asked only when there is a choice.
  virtual std::uint32_t pick_task(std::span<const TaskId> runnable) = 0;

  // One of `options` (at least two): how stale a load is, which lane goes first, and the like.
  virtual std::uint32_t pick_option(std::uint32_t options) = 0;

  // The task slept or failed to make progress, so others should get a turn.
  virtual void on_yield(TaskId /*task*/) {}

  // The task stands before that instruction, which its next step will execute.
  virtual void on_pause(TaskId /*task*/, std::uint32_t /*instruction*/) {}

  // Told of each step before the next is picked.
  virtual void on_step(TaskId /*task*/, const Effect& /*effect*/) {}
};

std::unique_ptr<Scheduler> random_scheduler(std::uint64_t seed);

// Random priorities, changed at `depth` - 1 of about `steps` steps.
std::unique_ptr<Scheduler> pct_scheduler(std::uint64_t seed, unsigned depth, std::uint32_t steps);

// Lets another task take several steps between any two of the first task's, so that it keeps
// losing for as long as the others have work. Its head start is for the steps before its loop.
std::unique_ptr<Scheduler> starving_scheduler(std::uint64_t seed, std::uint32_t head_start = 0);

// The same for a collective, whose tasks are the first `victims`: after each of their reads of the
// allocation, the others run until they have changed it.
std::unique_ptr<Scheduler> group_starving_scheduler(std::uint64_t seed, std::uint32_t victims);

// Holds back some of the tasks that are the first to reach an instruction, until no other can run.
// So one thread among thousands can be overtaken at just the place that matters.
std::unique_ptr<Scheduler> delaying_scheduler(std::uint64_t seed);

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

// The same walk with partial-order reduction: of the schedules that differ only in the order of
// steps that commute, it follows one to its end. Who returned before who began is kept apart.
class ReducingScheduler final : public Scheduler {
 public:
  std::uint32_t pick_task(std::span<const TaskId> runnable) override;
  std::uint32_t pick_option(std::uint32_t options) override;
  void on_yield(TaskId task) override { walk_.on_yield(task); }
  void on_step(TaskId task, const Effect& effect) override;

  bool advance();

 private:
  struct Node {
    std::uint32_t choice = 0;
    std::map<TaskId, Effect> tried;
  };

  Node& enter(std::uint32_t choice);

  DepthFirstScheduler walk_;
  std::vector<Node> nodes_;  // one for each pick of this run
  std::size_t depth_ = 0;
  std::optional<std::size_t> picked_at_;  // the node of the step under way
  std::map<TaskId, Effect> asleep_;
  bool is_repeat_ = false;  // an earlier run has covered whatever this one can still do
};

}  // namespace atomcheck::sim
