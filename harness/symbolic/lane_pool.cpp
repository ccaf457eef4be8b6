#include "symbolic/lane_pool.h"

#include <algorithm>

#include "symbolic/live_values.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

bool has_write_to_explain(const Path& path, unsigned caller) {
  return std::ranges::any_of(path.accesses, [&](const Access& access) {
    return access.writes &&
           (access.caller == caller || (access.target_after.sources() & bit_of(caller)) != 0);
  });
}

Path lane_of(const Code& code, const Claim& claim, Path path, unsigned caller) {
  const CallerSet own = bit_of(caller);
  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    if (other != caller) excuse(path, other);
  }
  switch_to(path, caller);
  path.heard_from = path.synchronised = own;
  path.released &= own;
  for (Acquisition& acquisition : path.acquisitions) acquisition.acquires &= own;
  path.divergences.clear();
  path.has_reassociated = false;  // the path that it leaves says so
  path.retried = ir::no_label;
  path.stage = Stage::paused;
  path.generalised = path.has_met = true;
  std::erase_if(path.facts, [&](Term fact) { return (fact->sources & from_operands & ~own) != 0; });
  std::erase_if(path.accesses, [&](const Access& access) { return access.caller != caller; });
  for (Access& access : path.accesses) {
    access.begun = access.awaited = own;
    access.releases &= own;
    access.acquires &= own;
  }

  // What came of earlier groups would keep apart lanes that have the same future.
  const Sources forgotten =
      claim.callers[caller].on_target ? from_operands & ~own : from_run | (from_operands & ~own);
  Abstraction abstract(path.unknowns);
  change_live_values(code, path, [&](const Slot&, Term value) {
    return (value->sources & forgotten) == 0 ? value : abstract(value);
  });
  return path;
}

Path together(const Code& code, Path group, Path alone) {
  Rewriter apart(from_run, [&](Term part) -> std::optional<Term> {
    if (part->form != Form::variable) return std::nullopt;
    return group.unknowns.next(part->width, part->sources);
  });
  change_terms(code, alone, [&](Term term) { return apart(term); });
  group.thread_to_change(alone.caller) = alone;
  group.excused &= alone.excused;
  group.due.merge(alone.due);
  group.acquisitions.insert(group.acquisitions.end(), alone.acquisitions.begin(),
                            alone.acquisitions.end());
  group.accesses.insert(group.accesses.end(), alone.accesses.begin(), alone.accesses.end());
  for (const Term fact : alone.facts) assume(group, fact);
  return group;
}

}  // namespace

void LanePool::take_lanes_from(Path& path) {
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    const Thread& thread = path.thread(caller);
    if (thread.activity != Activity::waits || !code_.asks_who_is_active(thread.next) ||
        code_.can_reach(thread.next + 1, thread.next) || has_write_to_explain(path, caller))
      continue;
    add(lane_of(code_, claim_, path, caller));
    excuse(path, caller);
    path.generalised = true;
  }
}

void LanePool::add(Path alone) {
  if (!known_.insert(reduce_to_state(code_, claim_, alone, 1)).second) return;
  std::vector<std::vector<Path>>& here = lanes_[alone.next];
  here.resize(alone.lanes.size());
  add_groups(alone, here, 0);
  here[alone.caller].push_back(std::move(alone));
}

void LanePool::add_groups(const Path& group, const std::vector<std::vector<Path>>& others,
                          unsigned from) {
  groups_.push_back(group);
  for (unsigned caller = from; caller < others.size(); ++caller) {
    if (caller == group.caller) continue;
    for (const Path& other : others[caller])
      add_groups(together(code_, group, other), others, caller + 1);
  }
}

std::optional<Path> LanePool::next_group() {
  if (groups_.empty()) return std::nullopt;
  Path group = std::move(groups_.back());
  groups_.pop_back();
  return group;
}

}  // namespace atomcheck::symbolic
