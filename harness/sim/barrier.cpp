// Block barriers, which count warps. A warp has arrived once all its live lanes have; in lock step,
// as on Pascal, once any of them has.
#include <fmt/format.h>

#include <utility>

#include "sim/machine.h"

namespace atomcheck::sim {

// False if the task waits. The last to arrive does too, and is woken with the others.
bool Machine::barrier(Task& task, const Op& op) {
  const std::uint64_t* const first = registers(task, first_lane(task.path.lanes));
  const auto number = static_cast<std::uint32_t>(first[op.a]);
  if (number >= barriers_per_block) {
    throw Halt{Ending::trap, fmt::format("there is no barrier {}", number), task.path.pc};
  }
  check_barrier(task, static_cast<std::uint32_t>(first[op.b]));
  ++activity_.interactions;
  take_part(task, task.path.lanes);
  trace(task, EventKind::barrier);

  Block& block = blocks_[task.block];
  BarrierState& state = block.barriers[number];
  block.barriers_in_use |= lane_bit(number);
  state.threads = static_cast<std::uint32_t>(first[op.b]);
  for (const unsigned lane : EachLane{task.path.lanes}) {
    if ((registers(task, lane)[op.c] & 1) != 0) ++state.votes;
  }
  model_.add_known(actor_of(task), block.known_at_barrier[number]);
  warps_[task.warp].at_barrier[number] |= task.path.lanes;

  const bool waits = code_.action<ir::Barrier>(task.path.pc).waits;
  if (waits) set_state(task, TaskState::at_barrier);
  try_barrier(task, number);
  return !waits;
}

// Called when a lane of `member`'s warp has arrived or exited.
void Machine::try_barrier(const Task& member, unsigned number) {
  Block& block = blocks_[member.block];
  BarrierState& state = block.barriers[number];
  const Warp& warp = warps_[member.warp];
  const LaneMask arrived = warp.at_barrier[number];
  if (arrived != 0 && (lock_step_ || (warp.live & ~arrived) == 0)) {
    state.warps |= lane_bit(member.warp % warps_per_block_);
  }

  const std::uint32_t expected = state.threads == 0 ? threads_per_block_ : state.threads;
  const bool enough_came = count_lanes(state.warps) * warp_size >= expected;
  const bool rest_exited =
      (block.live_warps & ~state.warps) == 0 && expected <= warps_per_block_ * warp_size;
  if (!enough_came && !rest_exited) return;

  block.known_at_barrier[number].learn(block.known_at_exit);
  for (const unsigned index : EachLane{state.warps}) {
    release_warp(member.block * warps_per_block_ + index, number, state);
  }
  state = {};
  // Lanes whose warp is not yet complete count towards the barrier's next use.
  for (std::uint32_t index = 0; index < warps_per_block_; ++index) {
    if (warps_[member.block * warps_per_block_ + index].at_barrier[number] != 0) return;
  }
  block.barriers_in_use &= ~lane_bit(number);
}

void Machine::release_warp(std::uint32_t warp, unsigned number, const BarrierState& state) {
  const LaneMask arrived = std::exchange(warps_[warp].at_barrier[number], 0);
  for (const unsigned arrival : EachLane{arrived}) {
    Task& task = tasks_[task_of(warp, arrival)];
    if (task.state != TaskState::at_barrier) continue;
    const Op& op = code_.ops[task.path.pc];
    if (static_cast<std::uint32_t>(registers(task, first_lane(task.path.lanes))[op.a]) != number) {
      continue;
    }
    take_part(task, task.path.lanes);
    for (const unsigned lane : EachLane{task.path.lanes}) {
      registers(task, lane)[op.result] = state.votes;
    }
    model_.learn(actor_of(task), blocks_[task.block].known_at_barrier[number]);
    note_meeting(task, task.path.lanes);
    wake(task);
  }
}

}  // namespace atomcheck::sim
