#include "sim/machine.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/rounding.h"

namespace atomcheck::sim {
namespace {

constexpr unsigned first_independent_target = 70;
constexpr std::uint64_t max_machine_bytes = std::uint64_t{1} << 30;

// A task that loops unseen for this many instructions pauses, so that the watchdog gets a look.
constexpr std::int64_t fuel_per_step = 512;
constexpr std::int64_t fuel_per_watched_step = 32;

// What such a step counts for towards a stall.
constexpr std::uint64_t preempted_step_weight = 4;

// Fills the slots of an index along each axis, and those of the sizes, which follow them.
void set_position(std::uint64_t* slots, std::uint32_t index, std::uint32_t whole, Axes axes) {
  std::array<std::uint32_t, 8> values{index, 0, 0, index, whole, 1, 1, whole};
  if (axes != Axes()) {
    const std::uint32_t x = axes.x(whole);
    values = {index % x, index / x % axes.y, index / x / axes.y, index, x, axes.y, axes.z, whole};
  }
  std::ranges::copy(values, slots);
}

}  // namespace

Machine::Machine(const ir::Program& program)
    : code_(program), lock_step_(program.target < first_independent_target), memory_(program) {}

void Machine::launch(const launch::Image& image, Scheduler& scheduler, const Options& options,
                     Run& run) {
  tasks_.clear();
  const std::uint64_t threads = std::uint64_t{image.blocks} * image.threads_per_block;
  const std::uint64_t per_thread =
      code_.slots * sizeof(std::uint64_t) + sizeof(Task) + MemoryModel::bytes_per_actor();
  const std::uint64_t bytes =
      memory_.bytes_needed(image) + threads * per_thread + image.blocks * sizeof(Block);
  if (bytes > max_machine_bytes) {
    throw Halt{Ending::inconclusive,
               fmt::format("the launch needs {} MiB, and the simulator holds at most {} MiB",
                           bytes >> 20, max_machine_bytes >> 20)};
  }

  options_ = options;
  run_ = &run;
  if (options.outcomes) run.outcomes.resize(code_.ops.size());
  threads_per_block_ = image.threads_per_block;
  warps_per_block_ = ceil_div(threads_per_block_, warp_size);
  live_threads_ = static_cast<std::uint32_t>(threads);
  threads_in_calls_ = 0;
  activity_ = {};
  last_scheduled_ = no_task;
  memory_.reset(image, run.outcome.arena);
  model_.reset(live_threads_, image.blocks);
  if (options.claim) monitor_.reset(*options.claim, live_threads_, image.space);
  caches_never_refresh_.reset();
  uniform_loads_.clear();
  journal_.reset(run, live_threads_, options.trace);
  chooser_.reset(scheduler, run.choices);

  registers_.resize(std::max<std::size_t>(registers_.size(), threads * code_.slots));
  threads_.assign(threads, {});
  blocks_.assign(image.blocks, {.live_warps = first_lanes(warps_per_block_)});
  warps_.clear();
  woken_.clear();
  preempted_.clear();
  spinners_.clear();
  watched_by_spinners_ = 0;
  for (std::uint32_t block = 0; block < image.blocks; ++block) {
    for (std::uint32_t warp = 0; warp < warps_per_block_; ++warp) add_warp(image, block, warp);
  }
  runnable_.reset(tasks_.size());
  advance_woken();
}

void Machine::add_warp(const launch::Image& image, std::uint32_t block,
                       std::uint32_t index_in_block) {
  const std::uint32_t first_in_block = index_in_block * warp_size;
  const LaneMask lanes = first_lanes(threads_per_block_ - first_in_block);
  Task task{.id = static_cast<TaskId>(tasks_.size()),
            .warp = static_cast<std::uint32_t>(warps_.size()),
            .block = block,
            .first_thread = block * threads_per_block_ + first_in_block,
            .fuel = fuel_per_step};
  warps_.push_back({.first_task = task.id, .live = lanes});
  waiting_paths_.resize(std::max(waiting_paths_.size(), warps_.size()));
  waiting_paths_[task.warp].clear();

  for (const unsigned lane : EachLane{lanes}) {
    std::uint64_t* const own = registers(task, lane);
    own[arena_slot] = memory_.arena_address();
    set_position(own + launch_slot(ir::Special::thread_index, ir::Axis::x), first_in_block + lane,
                 threads_per_block_, image.block_axes);
    set_position(own + launch_slot(ir::Special::block_index, ir::Axis::x), block, image.blocks,
                 image.grid_axes);
    for (const Preset& preset : code_.presets) own[preset.slot] = preset.value;

    if (lock_step_ && lane != 0) continue;
    task.path.lanes = lock_step_ ? lanes : lane_bit(lane);
    tasks_.push_back(task);
    woken_.push_back(task.id++);
  }
}

// Lanes at an active_mask depend on where every other lane is, and the halves of a split atomic on
// who runs between them.
Effect Machine::opening_effect(const Task& task) const {
  Effect effect;
  effect.synchronises =
      warps_[task.warp].at_active_mask != 0 || blocks_[task.block].mid_atomic != no_task;
  for (const unsigned lane : EachLane{lanes_in_call(task)}) {
    effect.begins_call |= !journal_.has_acted(task.first_thread + lane);
  }
  return effect;
}

void Machine::step_by_schedule() {
  if (preempted_.empty()) {
    ++run_->steps;
    if (last_scheduled_ != no_task) chooser_.on_step(last_scheduled_, effect_);
    last_scheduled_ = chooser_.task(runnable());
    effect_ = opening_effect(tasks_[last_scheduled_]);
    step(last_scheduled_);
    return;
  }
  // What a preempted task does next nobody can see, so it is no choice.
  const TaskId id = preempted_.back();
  preempted_.pop_back();
  step(id);
}

void Machine::step(TaskId id) {
  if (run_->instructions > options_.instruction_budget) {
    throw Halt{Ending::inconclusive,
               fmt::format("the calls neither ended nor repeated a state within {} instructions",
                           options_.instruction_budget),
               tasks_[id].path.pc};
  }
  activity_.steps_since_progress += tasks_[id].preempted ? preempted_step_weight : 1;

  // A block-scope atomic is indivisible for its own block, so the block's next action is its write.
  const TaskId mid_atomic = tasks_[id].preempted ? no_task : blocks_[tasks_[id].block].mid_atomic;
  Task& task = tasks_[mid_atomic == no_task ? id : mid_atomic];
  if (mid_atomic == no_task) task.spin.resume(activity_.changes);

  const bool may_act = !task.preempted;
  task.preempted = false;
  task.looped = false;
  task.slept = false;
  task.fuel = chooser_.is_scheduled() ? fuel_per_step : fuel_per_watched_step;
  advance(task, may_act);
  advance_woken();

  const Warp& warp = warps_[task.warp];
  if (warp.gathering != 0 && (warp.runnable & ~warp.at_active_mask) == 0) stop_gathering(task);
}

void Machine::set_regime(Regime regime) {
  const bool takes_over = chooser_.is_scheduled() && regime != Regime::scheduled;
  chooser_.set_regime(regime);
  activity_.steps_since_progress = 0;
  effect_.synchronises = true;
  if (!takes_over) return;

  preempted_.clear();
  wake_spinners(~Footprint{0});
  for (const Warp& warp : warps_) stop_gathering(tasks_[warp.first_task]);
  for (const Block& block : blocks_) {
    if (block.mid_atomic != no_task) step(block.mid_atomic);
  }
}

void Machine::abandon_calls() {
  journal_.begin_action();
  for (const Task& task : tasks_) {
    const LaneMask own = lock_step_ ? ~LaneMask{0} : task.path.lanes;
    for (const unsigned lane : EachLane{warps_[task.warp].in_call & own}) {
      journal_.take_part(task.first_thread + lane);
    }
  }
}

void Machine::set_state(Task& task, TaskState state) {
  const bool was_runnable = task.state == TaskState::runnable;
  task.state = state;
  if (was_runnable == (state == TaskState::runnable)) return;
  warps_[task.warp].runnable ^= task.path.lanes;
  if (was_runnable) {
    runnable_.erase(task.id);
  } else {
    runnable_.insert(task.id);
  }
}

// Lets a task go on past the instruction that it waited at.
void Machine::wake(Task& task) {
  ++task.path.pc;
  set_state(task, TaskState::woken);
  woken_.push_back(task.id);
}

void Machine::advance_woken() {
  // Tasks wake others, so the list grows on the way.
  for (std::size_t next = 0; next < woken_.size();) advance(tasks_[woken_[next++]], false);
  woken_.clear();
}

}  // namespace atomcheck::sim
