// Warp collectives. In lock step they take whichever lanes are active; from sm_70 on they wait.
#include <fmt/format.h>

#include <array>

#include "ir/evaluate.h"
#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

// Up to so many other lanes, every subset of them is an option for active_mask.
constexpr unsigned max_lanes_for_all_subsets = 2;

// The lanes of `lanes` whose rank among them is a set bit of `ranks`.
LaneMask pick_by_rank(LaneMask lanes, std::uint64_t ranks) {
  LaneMask picked = 0;
  for (const unsigned lane : EachLane{lanes}) {
    if ((ranks & 1) != 0) picked |= lane_bit(lane);
    ranks >>= 1;
  }
  return picked;
}

bool can_meet(const ir::WarpCollective& one, const ir::WarpCollective& other) {
  return one.op == other.op && one.mode == other.mode && one.type == other.type &&
         one.fold == other.fold;
}

using LaneValues = std::array<std::uint64_t, warp_size>;

template <typename Predicate>
LaneMask lanes_where(const LaneValues& values, LaneMask lanes, Predicate holds) {
  LaneMask found = 0;
  for (const unsigned lane : EachLane{lanes}) found |= LaneMask{holds(values[lane])} << lane;
  return found;
}

std::uint64_t reduce(const ir::WarpCollective& action, const LaneValues& values, LaneMask lanes) {
  const ir::Compute fold{.primitive = action.fold, .type = action.type};
  std::uint64_t total = values[first_lane(lanes)];
  for (const unsigned lane : EachLane{lanes & (lanes - 1)}) {
    total = ir::evaluate(fold, total, values[lane], 0);
  }
  return total;
}

// What a lane gets that brought `own` and names `peers`.
std::uint64_t result_of(const ir::WarpCollective& action, const LaneValues& values, LaneMask peers,
                        std::uint64_t own, std::uint64_t source_lane) {
  switch (action.op) {
    case ir::WarpOp::active_mask:
    case ir::WarpOp::sync: break;
    case ir::WarpOp::ballot:
      return lanes_where(values, peers, [](std::uint64_t value) { return value != 0; });
    case ir::WarpOp::match:
      return lanes_where(values, peers, [&](std::uint64_t value) { return value == own; });
    case ir::WarpOp::reduce: return reduce(action, values, peers);
    case ir::WarpOp::shuffle: {
      const auto source = static_cast<unsigned>(source_lane % warp_size);
      const std::uint64_t unknown = garbage & ir::mask_of(action.type);
      return (peers & lane_bit(source)) != 0 ? values[source] : unknown;
    }
  }
  return peers;
}

}  // namespace

void Machine::take_part(const Task& member, LaneMask lanes) {
  journal_.begin_action();
  for (const unsigned lane : EachLane{lanes & warps_[member.warp].in_call}) {
    journal_.take_part(member.first_thread + lane);
  }
}

// The lanes that a lane's collective names. It takes part whether or not it names itself.
LaneMask Machine::named_lanes(const Task& member, unsigned lane) const {
  const Op& op = code_.ops[pc_of(member, lane)];
  const auto mask = static_cast<LaneMask>(registers(member, lane)[op.a]);
  return (mask | lane_bit(lane)) & warps_[member.warp].live;
}

// False if the task waits. The last lane to arrive does too, and is woken with the others.
bool Machine::collective(Task& task) {
  check_masks(task, code_.ops[task.path.pc]);
  if (lock_step_) {
    exchange(task, task.path.lanes);
    return true;
  }
  take_part(task, task.path.lanes);
  warps_[task.warp].at_collective |= task.path.lanes;
  set_state(task, TaskState::at_collective);
  try_collective(task);
  return false;
}

void Machine::try_collective(const Task& task) {
  Warp& warp = warps_[task.warp];
  const LaneMask group = named_lanes(task, first_lane(task.path.lanes));
  if ((group & ~warp.at_collective) != 0) return;
  for (const unsigned lane : EachLane{group}) {
    if (named_lanes(task, lane) != group) return;
  }
  const auto& own = code_.action<ir::WarpCollective>(task.path.pc);
  for (const unsigned lane : EachLane{group}) {
    if (!can_meet(own, code_.action<ir::WarpCollective>(pc_of(task, lane)))) {
      return note_undefined(
          task, first_lane(task.path.lanes),
          fmt::format("its mask names thread {}, which waits at {} instead",
                      task.first_thread + lane, code_.origin(pc_of(task, lane)).opcode));
    }
  }
  exchange(task, group);
  warp.at_collective &= ~group;
  for (const unsigned lane : EachLane{group}) wake(tasks_[task_of(task.warp, lane)]);
}

// Carries out the collective at which all of `group` stand.
void Machine::exchange(const Task& member, LaneMask group) {
  ++activity_.interactions;
  take_part(member, group);
  LaneValues values{};
  for (const unsigned lane : EachLane{group}) {
    const Op& op = code_.ops[pc_of(member, lane)];
    values[lane] = registers(member, lane)[op.b] & op.mask;
  }

  const ir::WarpOp kind = code_.action<ir::WarpCollective>(member.path.pc).op;
  if (kind == ir::WarpOp::sync) share_views(member, group);
  if (kind == ir::WarpOp::sync || kind == ir::WarpOp::shuffle || kind == ir::WarpOp::reduce) {
    note_meeting(member, group);
  }
  for (const unsigned lane : EachLane{group}) {
    const ir::Label pc = pc_of(member, lane);
    const Op& op = code_.ops[pc];
    std::uint64_t* const own = registers(member, lane);
    const LaneMask peers =
        kind == ir::WarpOp::active_mask ? group : group & named_lanes(member, lane);
    own[op.result] =
        result_of(code_.action<ir::WarpCollective>(pc), values, peers, values[lane], own[op.c]);
    if (!journal_.tracing() || !in_call(member, lane)) continue;
    Event event{EventKind::collective, member.first_thread + lane, pc};
    if (kind != ir::WarpOp::sync) event.read = own[op.result];
    journal_.trace(event);
  }
}

// False if the task waits, as for `collective`.
bool Machine::active_mask(Task& task) {
  if (lock_step_ || !in_call(task)) {
    exchange(task, task.path.lanes);
    return true;
  }
  Warp& warp = warps_[task.warp];
  const bool more_may_come = (warp.runnable & ~warp.at_active_mask) != 0;
  if (more_may_come && chooser_.is_scheduled() &&
      (warp.gathering != 0 || chooser_.option(2) == 0)) {
    warp.gathering |= task.path.lanes;
    set_state(task, TaskState::gathering);
    return false;
  }

  LaneMask others = 0;
  const LaneMask waiting = warp.at_active_mask & (warp.runnable | warp.gathering);
  for (const unsigned lane : EachLane{waiting & ~task.path.lanes}) {
    if (pc_of(task, lane) == task.path.pc) others |= lane_bit(lane);
  }
  const LaneMask group = task.path.lanes | choose_company(task.path.lanes, others);
  exchange(task, group);
  warp.at_active_mask &= ~group;
  warp.gathering &= ~group;
  for (const unsigned lane : EachLane{group}) wake(tasks_[task_of(task.warp, lane)]);
  return false;
}

// Which of the other lanes at an active_mask pass it together with `self`.
LaneMask Machine::choose_company(LaneMask self, LaneMask others) {
  const unsigned count = count_lanes(others);
  if (count <= max_lanes_for_all_subsets)
    return pick_by_rank(others, ~chooser_.option(1U << count));
  switch (chooser_.option(4)) {
    case 0: return others;
    case 1: return 0;
    case 2: return others & ~(self - 1);
    default: return pick_by_rank(others, rng().bits());
  }
}

void Machine::stop_gathering(const Task& member) {
  Warp& warp = warps_[member.warp];
  for (const unsigned lane : EachLane{warp.gathering}) {
    set_state(tasks_[task_of(member.warp, lane)], TaskState::runnable);
  }
  warp.gathering = 0;
}

}  // namespace atomcheck::sim
