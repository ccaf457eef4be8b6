// Notices what PTX leaves undefined. The run goes on as hardware usually would, and reports the
// first such instruction.
#include <fmt/format.h>

#include "sim/machine.h"

namespace atomcheck::sim {

void Machine::note_undefined(const Task& member, unsigned lane, std::string_view problem) {
  if (run_->undefined_at) return;
  const ir::Label label = pc_of(member, lane);
  run_->undefined_at = label;
  run_->outcome.violations.push_back(
      {.kind = Kind::undefined_behaviour,
       .message = fmt::format("thread {}'s {} is undefined: {}", member.first_thread + lane,
                              code_.origin(label).opcode, problem)});
}

void Machine::check_global_only(const Task& task, unsigned lane, const Place& place, const Op& op) {
  if (place.pointer.space != ir::Space::global) {
    note_undefined(
        task, lane,
        fmt::format("this form is for global memory only, and its address is in {} memory",
                    place.pointer.space == ir::Space::shared ? "shared" : "local"));
  }
  if (op.coherent || !code_.action<ir::Load>(task.path.pc).uniform) return;
  // From sm_70 on, lanes come one by one, so only the first time that each comes is compared.
  UniformLoad& load =
      uniform_loads_.try_emplace({task.warp, task.path.pc}, UniformLoad{place.pointer})
          .first->second;
  if ((load.lanes & lane_bit(lane)) == 0 && load.pointer != place.pointer) {
    note_undefined(task, lane, "another lane of its warp gives it another address");
  }
  load.lanes |= lane_bit(lane);
}

void Machine::check_masks(const Task& task, const Op& op) {
  for (const unsigned lane : EachLane{task.path.lanes}) {
    const auto mask = static_cast<LaneMask>(registers(task, lane)[op.a]);
    if ((mask & lane_bit(lane)) != 0) continue;
    note_undefined(task, lane,
                   fmt::format("its mask {:#010x} leaves out its own lane, {}", mask, lane));
  }
}

// Comes before the task counts as having arrived.
void Machine::check_barrier(const Task& task, std::uint32_t threads) {
  const unsigned own = first_lane(task.path.lanes);
  if (threads % warp_size != 0) {
    note_undefined(task, own, fmt::format("its count of {} threads is no multiple of 32", threads));
  }
  if (!code_.action<ir::Barrier>(task.path.pc).aligned) return;
  Warp& warp = warps_[task.warp];
  if (lock_step_) {
    // Lanes that stay away only to exit do no harm.
    const LaneMask late = task.path.lanes & warp.missed_barrier;
    if (late != 0) {
      note_undefined(task, first_lane(late), "other lanes of its warp passed a barrier without it");
    }
    warp.missed_barrier |= warp.live & ~task.path.lanes;
    return;
  }
  for (const LaneMask arrived : warp.at_barrier) {
    if (arrived == 0) continue;
    const Task& other = tasks_[task_of(task.warp, first_lane(arrived))];
    if (other.state != TaskState::at_barrier) continue;
    if (code_.origin(other.path.pc).ptx_line == code_.origin(task.path.pc).ptx_line) continue;
    note_undefined(task, own,
                   fmt::format("thread {} of its warp waits at another barrier instruction",
                               task.first_thread + first_lane(arrived)));
  }
}

}  // namespace atomcheck::sim
