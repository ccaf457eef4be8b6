// Takes a task from one scheduling point to the next. Below sm_70 that includes divergence.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

// Fast enough to make delay loops cheap, and too slow for a time-out of a second to expire.
constexpr std::uint64_t clock_ticks_per_instruction = 8;

Halt unsupported(const Code& code, ir::Label label) {
  const std::string& reason = code.action<ir::Unsupported>(label).reason;
  const std::string& opcode = code.origin(label).opcode;
  return {Ending::inconclusive, fmt::format("the simulator cannot run {}: {}", opcode, reason),
          label};
}

bool meets_others(Opcode opcode) {
  return opcode == Opcode::fence || opcode == Opcode::active_mask || opcode == Opcode::collective ||
         opcode == Opcode::barrier;
}

}  // namespace

void Machine::advance(Task& task, bool may_act) {
  Path& path = task.path;
  while (true) {
    const unsigned lanes = count_lanes(path.lanes);
    const Stretch stretch = interpret(code_, path, registers(task, 0), task.fuel, run_->outcomes);
    run_->instructions += std::uint64_t{stretch.instructions} * lanes;
    run_->approximated |= stretch.approximated;
    task.looped |= stretch.looped;
    task.fuel -= stretch.instructions + 1;

    if (stretch.out_of_fuel) {
      task.preempted = true;
      set_state(task, TaskState::runnable);
      if (chooser_.is_scheduled()) preempted_.push_back(task.id);
      return;
    }
    if (path.pc == path.rejoin) {
      take_next_path(task);
      continue;
    }
    const Op& op = code_.ops[path.pc];
    if (!std::exchange(may_act, false) && is_scheduling_point(task, op)) {
      chooser_.on_pause(task.id, path.pc);
      pause(task);
      return;
    }
    run_->instructions += lanes;
    if (!execute(task, op)) return;
  }
}

bool Machine::is_scheduling_point(const Task& task, const Op& op) const {
  const LaneMask callers = lanes_in_call(task);
  if (callers == 0 || op.part == ir::Part::later) return false;
  const auto starts_call = [&] {
    return !journal_.has_acted(task.first_thread + first_lane(callers));
  };
  switch (op.opcode) {
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
      for (const unsigned lane : EachLane{callers}) {
        if (pointer_of(task, lane, op).space != ir::Space::local) return true;
      }
      return false;
    // Of two such fences, the later learns from the earlier.
    case Opcode::fence: return op.order == ir::Order::seq_cst && options_.stale_loads;
    case Opcode::active_mask: return !lock_step_ || starts_call();
    // Arriving sooner or later changes nothing, except for when the call seems to start.
    case Opcode::collective:
    case Opcode::barrier: return starts_call();
    default: return false;
  }
}

// False if the task cannot go straight on.
bool Machine::execute(Task& task, const Op& op) {
  if (meets_others(op.opcode) && in_call(task)) effect_.synchronises = true;
  switch (op.opcode) {
    case Opcode::load: load(task, op); break;
    case Opcode::store:
    case Opcode::atomic:
      if (task.has_late_loads) {
        make_late_loads(task);
      } else if (op.opcode == Opcode::store) {
        store(task, op);
      } else if (!atomic(task, op)) {
        return false;
      }
      task.has_late_loads = !task.has_late_loads && delays_loads(task);
      if (task.has_late_loads) return true;
      break;
    case Opcode::fence: fence(task, op); break;
    case Opcode::active_mask:
      if (!active_mask(task)) return false;
      break;
    case Opcode::collective:
      if (!collective(task)) return false;
      break;
    case Opcode::barrier:
      if (!barrier(task, op)) return false;
      break;
    case Opcode::clock:
      ++activity_.clock_reads;
      if (code_.slice.instructions[task.path.pc]) ++activity_.clock_reads_that_matter;
      for (const unsigned lane : EachLane{task.path.lanes}) {
        registers(task, lane)[op.result] = run_->instructions * clock_ticks_per_instruction;
      }
      break;
    case Opcode::begin_call: begin_calls(task); break;
    case Opcode::end_call:
      trace(task, EventKind::returns);
      end_calls(task);
      break;
    case Opcode::yield: task.slept = true; break;
    case Opcode::branch: diverge(task, op); return true;
    case Opcode::exit: return exit(task);
    case Opcode::trap: throw trapped(task);
    default: throw unsupported(code_, task.path.pc);
  }
  ++task.path.pc;
  return true;
}

void Machine::diverge(Task& task, const Op& op) {
  Path& path = task.path;
  std::vector<Path>& waiting = waiting_paths_[task.warp];
  const LaneMask taken = lanes_taking_branch(code_, path, registers(task, 0));
  const ir::Label reconverge = code_.action<ir::Branch>(path.pc).reconverge;
  const ir::Label rejoin = reconverge == ir::no_label ? path.rejoin : reconverge;
  if (rejoin != path.rejoin) waiting.push_back({rejoin, path.lanes, path.rejoin});

  Path first{path.pc + 1, path.lanes & ~taken, rejoin};
  Path second{static_cast<ir::Label>(op.immediate), taken, rejoin};
  if (op.order_matters && in_call(task)) {
    ++activity_.interactions;
    if (chooser_.option(2) == 1) std::swap(first, second);
  }
  task.looped |= op.immediate <= path.pc;
  if (second.pc != rejoin) waiting.push_back(second);
  path = first;
}

// False if no lane of the warp is left.
bool Machine::take_next_path(Task& task) {
  std::vector<Path>& waiting = waiting_paths_[task.warp];
  while (!waiting.empty()) {
    task.path = waiting.back();
    waiting.pop_back();
    task.path.lanes &= warps_[task.warp].live;
    if (task.path.lanes != 0) return true;
  }
  return false;
}

void Machine::begin_calls(Task& task) {
  const LaneMask callers = task.path.lanes & ~lanes_in_call(task);
  threads_in_calls_ += count_lanes(callers);
  warps_[task.warp].in_call |= callers;
  if (!options_.claim) return;
  for (const unsigned lane : EachLane{callers}) {
    monitor_.begin_call(task.first_thread + lane, actor_of(task));
  }
}

void Machine::end_calls(Task& task) {
  const LaneMask callers = lanes_in_call(task);
  if (callers != 0) journal_.begin_action();
  effect_.ends_call |= callers != 0;
  for (const unsigned lane : EachLane{callers}) {
    const std::uint32_t span = journal_.end_call(task.first_thread + lane);
    if (options_.claim) monitor_.end_call(task.first_thread + lane, actor_of(task), span);
    threads_[task.first_thread + lane].retries = 0;
  }
  warps_[task.warp].in_call &= ~callers;
  threads_in_calls_ -= count_lanes(callers);
  ++activity_.progress;
  activity_.steps_since_progress = 0;
}

// False if the task has no lanes left.
bool Machine::exit(Task& task) {
  Warp& warp = warps_[task.warp];
  Block& block = blocks_[task.block];
  end_calls(task);
  model_.add_known(actor_of(task), block.known_at_exit);
  warp.live &= ~task.path.lanes;
  live_threads_ -= count_lanes(task.path.lanes);
  if (take_next_path(task)) return true;

  set_state(task, TaskState::exited);
  if (warp.live == 0) block.live_warps &= ~lane_bit(task.warp % warps_per_block_);
  for (const unsigned lane : EachLane{warp.at_collective}) {
    const Task& waiter = tasks_[task_of(task.warp, lane)];
    if (waiter.state == TaskState::at_collective) try_collective(waiter);
  }
  for (const unsigned number : EachLane{block.barriers_in_use}) try_barrier(task, number);
  return false;
}

void Machine::trace(const Task& task, EventKind kind) {
  if (!journal_.tracing()) return;
  for (const unsigned lane : EachLane{lanes_in_call(task)}) {
    journal_.trace({.kind = kind, .thread = task.first_thread + lane, .instruction = task.path.pc});
  }
}

}  // namespace atomcheck::sim
