// Where the machine asks the memory model: which version of a location an access meets, and what
// fences and barriers hand on.
#include <algorithm>

#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

AccessKind kind_of(const Op& op) {
  if (op.opcode == Opcode::atomic) return op.reduction ? AccessKind::reduction : AccessKind::atomic;
  return op.opcode == Opcode::load ? AccessKind::load : AccessKind::store;
}

}  // namespace

Access Machine::access_of(const Task& task, unsigned lane, const Place& place, const Op& op) const {
  return {.kind = kind_of(op),
          .actor = actor_of(task),
          .ordering = {op.order, spans_blocks(op)},
          .granule = place.granule,
          .mask = op.mask << place.shift(),
          .author = {task.first_thread + lane, task.path.pc}};
}

// A load that promises nothing about the writes of other blocks.
bool Machine::is_plain_load(const Op& op, const Place& place) const {
  const bool is_narrow =
      !spans_blocks(op) && blocks_.size() > 1 && place.pointer.space == ir::Space::global;
  return op.opcode == Opcode::load && (op.order == ir::Order::weak || is_narrow);
}

// Once for each run, when it first matters.
bool Machine::caches_never_refresh() {
  if (!caches_never_refresh_ && chooser_.is_scheduled()) {
    caches_never_refresh_ = chooser_.option(2) == 1;
  }
  return caches_never_refresh_.value_or(false);
}

std::optional<Version> Machine::version_at_launch(const Place& place, const Op& op) {
  if (op.coherent || !options_.stale_loads) return std::nullopt;
  const std::optional<Version> first = model_.first_version(place.granule);
  const bool differs = first && value_in(first->bits ^ place.read_granule(), place, op) != 0;
  return differs && caches_never_refresh() ? first : std::nullopt;
}

// The lanes of a warp share one choice of `age`, which the first that has a choice makes.
Version Machine::choose_version(Task& task, unsigned lane, const Place& place, const Op& op,
                                std::optional<std::uint32_t>& age) {
  const Version newest{place.read_granule()};
  if (!options_.stale_loads || !chooser_.is_scheduled() || !is_modelled(task, lane, place) ||
      age == 0U || op.part != ir::Part::whole) {
    return newest;
  }
  const bool is_plain = is_plain_load(op, place);
  if (!is_plain && !model_.has_several_locations()) return newest;

  const Access access = access_of(task, lane, place, op);
  const auto is_closed = [&](const Version& version) {
    if (op.opcode == Opcode::load) return !version.next_changes;
    if (version.next_overwrites) return false;
    if (op.opcode == Opcode::store) return true;
    // Another atomic has read this version, so only one that leaves it as it is fits in between.
    const std::uint64_t old = value_in(version.bits, place, op);
    return atomic_result(task, lane, place, op, old).value_or(old) != old ||
           model_.would_release(access);
  };
  OldVersions versions = model_.old_versions(access);
  const auto first = versions.newest_first.begin();
  const auto open =
      static_cast<std::uint32_t>(std::remove_if(first, first + versions.count, is_closed) - first);
  if (open == 0) return newest;
  if (!age) age = chooser_.option(open + 1);
  if (*age == 0) return newest;

  task.spin.forget();
  ++(is_plain ? run_->stale_loads : run_->stale_strong_accesses);
  return versions.newest_first[std::min(*age, open) - 1];
}

void Machine::perform(const Task& task, unsigned lane, const Place& place, const Op& op,
                      const Version& version, std::optional<std::uint64_t> written) {
  if (!is_modelled(task, lane, place)) return;
  const Access access = access_of(task, lane, place, op);
  if (options_.claim)
    monitor_.note_access(access, place, version, written && *written != version.bits);
  model_.perform(access, version, written);
}

void Machine::fence(Task& task, const Op& op) {
  if (uses_model()) model_.fence(actor_of(task), {op.order, spans_blocks(op)});
  trace(task, EventKind::fence);
}

void Machine::share_views(const Task& member, LaneMask group) {
  if (lock_step_ || !uses_model()) return;
  View shared;
  for (const unsigned lane : EachLane{group}) {
    model_.add_known(actor_of(tasks_[task_of(member.warp, lane)]), shared);
  }
  for (const unsigned lane : EachLane{group}) {
    model_.learn(actor_of(tasks_[task_of(member.warp, lane)]), shared);
  }
}

// `activity_.interactions` differs from one meeting to the next.
void Machine::note_meeting(const Task& member, LaneMask lanes) {
  if (!options_.claim) return;
  for (const unsigned lane : EachLane{lanes}) {
    monitor_.note_meeting(member.first_thread + lane, activity_.interactions);
  }
}

void Machine::hold_to_claim() {
  if (!options_.claim) return;
  if (std::optional<Violation> violation = monitor_.first_violation()) {
    run_->outcome.violations.push_back(std::move(*violation));
  }
}

}  // namespace atomcheck::sim
