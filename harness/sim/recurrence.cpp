// Recognises states that have occurred before: a task's, to stop it spinning, and the whole
// machine's, for the watchdog.
#include <ranges>

#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

// Among so few callers every pause is hashed, which spares an exhaustive search idle spins.
constexpr std::uint32_t few_callers = 8;

}  // namespace

// The task stands before an action.
void Machine::pause(Task& task) {
  if (code_.ops[task.path.pc].opcode == Opcode::active_mask && !lock_step_) {
    warps_[task.warp].at_active_mask |= task.path.lanes;
  }
  set_state(task, TaskState::runnable);
  if (!chooser_.is_scheduled()) return;

  const bool looped_in_vain = task.looped && task.spin.is_quiet(activity_.changes);
  std::optional<std::uint64_t> state;
  if (looped_in_vain || threads_in_calls_ <= few_callers) state = hash_of(task);
  if (looped_in_vain || task.slept) {
    chooser_.on_yield(task.id);
    runnable_.give_way(task.id);
  }
  if (task.spin.pause(activity_.changes, state)) {
    set_state(task, TaskState::spinning);
    spinners_.push_back(task.id);
    watched_by_spinners_ |= task.spin.watched();
  }
}

void Machine::wake_spinners(Footprint changed) {
  const bool wake_all = changed == ~Footprint{0};
  watched_by_spinners_ = 0;
  std::erase_if(spinners_, [&](TaskId id) {
    Task& task = tasks_[id];
    const bool wakes = wake_all || (task.spin.watched() & changed) != 0;
    if (wakes) {
      set_state(task, TaskState::runnable);
    } else {
      watched_by_spinners_ |= task.spin.watched();
    }
    return wakes;
  });
}

void Machine::digest_lanes(Digest& digest, const Task& task, ir::Label pc, LaneMask lanes) const {
  digest.add(std::uint64_t{pc} << 32 | lanes);
  if (code_.slice.in_delay[pc]) digest.add(activity_.clock_reads);
  for (const unsigned lane : EachLane{lanes}) {
    const std::uint64_t* const own = registers(task, lane);
    for (const Slot slot : code_.slice.registers[pc]) digest.add(own[slot]);
    if (code_.program.local_bytes != 0) digest.add(threads_[task.first_thread + lane].local_memory);
  }
}

// The lanes that run. Those that wait on the reconvergence stack are left out.
void Machine::digest_task(Digest& digest, const Task& task) const {
  digest.add(std::uint64_t{task.id} << 32 | task.path.rejoin);
  if (task.has_late_loads) digest.add(1);
  digest_lanes(digest, task, task.path.pc, task.path.lanes);
}

std::uint64_t Machine::hash_of(const Task& task) const {
  Digest digest;
  digest_task(digest, task);
  return digest.result().low;
}

Fingerprint Machine::partial_fingerprint() const {
  Fingerprint sum = memory_fingerprint_;
  for (const TaskId id : runnable()) sum.add(Fingerprint::of(id, hash_of(tasks_[id])));
  return sum;
}

Fingerprint Machine::full_fingerprint() const {
  Digest digest;
  digest.add(memory_fingerprint_);
  digest.add(activity_.clock_reads_that_matter);
  for (const Task& task : tasks_) {
    digest.add(static_cast<std::uint64_t>(task.state));
    if (task.state == TaskState::exited) continue;
    digest_task(digest, task);
    LaneMask rest = warps_[task.warp].live & ~task.path.lanes;
    for (const Path& path : std::views::reverse(waiting_paths_[task.warp])) {
      digest.add(std::uint64_t{path.rejoin} << 32 | path.lanes);
      digest_lanes(digest, task, path.pc, path.lanes & rest);
      rest &= ~path.lanes;
    }
  }
  for (std::size_t index = 0; index < warps_.size(); ++index) {
    const Block& block = blocks_[index / warps_per_block_];
    digest.add(block.barriers_in_use);
    for (const unsigned number : EachLane{block.barriers_in_use}) {
      const BarrierState& state = block.barriers[number];
      digest.add(std::uint64_t{state.warps} << 32 | warps_[index].at_barrier[number]);
      digest.add(std::uint64_t{state.threads} << 32 | state.votes);
    }
  }
  return digest.result();
}

}  // namespace atomcheck::sim
