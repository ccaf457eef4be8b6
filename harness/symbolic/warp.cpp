// The lanes of a warp take turns. Each runs until it ends or comes to a collective, and when none
// can run, those that belong together meet. Their order makes no difference to what they can read,
// since memory may change at any time anyway.
#include <algorithm>
#include <bit>

#include "ir/flow.h"
#include "model/case.h"
#include "symbolic/executor.h"

namespace atomcheck::symbolic {
namespace {

constexpr std::size_t most_unchecked_facts = 24;

constexpr CallerSet bit_of(unsigned caller) {
  return CallerSet{1} << caller;
}

std::vector<unsigned> members_of(CallerSet group) {
  std::vector<unsigned> members;
  for (; group != 0; group &= group - 1) members.push_back(std::countr_zero(group));
  return members;
}

template <typename Test>
CallerSet callers_where(const Path& path, Test test) {
  CallerSet found = 0;
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    if (test(path.thread(caller))) found |= bit_of(caller);
  }
  return found;
}

Term lane_mask(const Claim& claim, unsigned caller, Term is_set) {
  const Term bit = apply(Primitive::shift_left, Type::u32, claim.terms().constant(1),
                         claim.callers[caller].lane);
  return select(is_set, bit, claim.terms().constant(0));
}

Term mask_of_lanes(const Claim& claim, CallerSet group) {
  Term mask = claim.terms().constant(0);
  for (const unsigned member : members_of(group))
    mask = mask | lane_mask(claim, member, claim.terms().constant(1));
  return mask;
}

bool is_same_collective(const ir::WarpCollective& one, const ir::WarpCollective& other) {
  return one.op == other.op && one.mode == other.mode && one.type == other.type &&
         one.fold == other.fold;
}

// Whether no other lane has its operand, and it has no other lane's.
bool has_kept_to_itself(const Path& path, unsigned caller) {
  constexpr Sources operands = from_layout - 1;
  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    const Sources foreign = other == caller ? operands & ~Sources{bit_of(caller)} : bit_of(caller);
    const auto has_foreign = [&](Term value) { return (value->sources & foreign) != 0; };
    if (std::ranges::any_of(path.thread(other).registers, has_foreign)) return false;
  }
  return true;
}

// With its outcome known, all that lanes work out from a vote is a matter of their numbers alone.
Paths split_on(const Path& path, Term vote) {
  Paths outcomes;
  for (const Term fact : {vote, !vote}) {
    std::optional<Path> outcome = assuming(path, fact);
    if (!outcome) continue;
    const Term opposite = !fact;
    for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
      switch_to(*outcome, caller);
      for (Term& value : outcome->registers) {
        if (value == fact || value == opposite) value = path.terms().constant(Bits{value == fact});
      }
    }
    outcomes.push_back(std::move(*outcome));
  }
  return outcomes;
}

void go_on_with(Path& path, unsigned caller) {
  switch_to(path, caller);
  path.stage = Stage::running;
}

}  // namespace

bool Executor::can_reach(ir::Label from, ir::Label to) {
  const auto [entry, is_new] = reachable_.try_emplace(from);
  if (is_new) entry->second = ir::reachable_from(program_, from);
  return entry->second[to];
}

bool Executor::can_meet_others(ir::Label from) {
  return can_reach(from, from) && has_collective(reachable_.at(from));
}

const ir::WarpCollective& Executor::collective_of(const Thread& thread) const {
  return std::get<ir::WarpCollective>(program_.code[thread.next].action);
}

// The rest of a call that is on its own is followed once, and not beside each path of the others.
Paths Executor::go_alone(Path path, unsigned caller) {
  Path without = path;
  switch_to(without, caller);
  without.activity = Activity::ended;
  without.excused |= bit_of(caller);

  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    if (other == caller) continue;
    switch_to(path, other);
    path.activity = Activity::ended;
    path.excused |= bit_of(other);
  }
  go_on_with(path, caller);
  return {std::move(without), std::move(path)};
}

Paths Executor::resume(Path path) {
  const CallerSet runnable =
      callers_where(path, [](const Thread& each) { return each.activity == Activity::runs; });
  const CallerSet waiting =
      callers_where(path, [](const Thread& each) { return each.activity == Activity::waits; });
  if ((runnable | waiting) == 0) {
    path.stage = Stage::returned;
    return only(std::move(path));
  }
  if (runnable != 0) {
    const unsigned next = std::countr_zero(runnable);
    const bool is_on_its_own = !can_meet_others(path.thread(next).next);
    if (is_on_its_own && !claim_.callers[next].on_target) {
      switch_to(path, next);
      path.activity = Activity::ended;
    } else if (is_on_its_own && ((runnable | waiting) & ~bit_of(next)) != 0 &&
               path.accesses.empty() && has_kept_to_itself(path, next)) {
      return go_alone(std::move(path), next);
    } else {
      go_on_with(path, next);
    }
    return only(std::move(path));
  }

  // Most facts are about a value that was just read, and so cannot contradict the others.
  const std::span unchecked = std::span(path.facts).subspan(path.facts_checked);
  const auto is_about_layout = [](Term fact) { return (fact->sources & from_layout) != 0; };
  const bool is_suspect =
      unchecked.size() > most_unchecked_facts || std::ranges::any_of(unchecked, is_about_layout);
  if (is_suspect && !is_feasible(path)) return {};
  if (path.retried != ir::no_label) {
    path.stage = Stage::retrying;
    return only(std::move(path));
  }
  for (const unsigned caller : members_of(waiting)) {
    if (collective_of(path.thread(caller)).op == ir::WarpOp::active_mask) continue;
    if (std::optional<Paths> met = meet_at_collective(path, caller)) return std::move(*met);
  }
  return meet_at_active_mask(path);
}

// Nothing if the lanes that this one names are not all there.
std::optional<Paths> Executor::meet_at_collective(const Path& path, unsigned caller) {
  Terms& terms = claim_.terms();
  const Thread& own = path.thread(caller);
  const Term mask = value_of(own, terms, collective_of(own).mask) & low_bits(32);
  const Term condition = condition_of(path);
  const auto may_hold = [&](Term predicate) {
    predicate = settled(predicate);
    return predicate->is_constant() ? predicate->is(1) : solver_.may_hold(condition & predicate);
  };
  CallerSet group = 0;
  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    const Term is_named =
        settled(apply(Primitive::shift_right, Type::u32, mask, claim_.callers[other].lane) & 1);
    if (!may_hold(is_named)) continue;
    group |= bit_of(other);
    if (!may_hold(!is_named)) continue;
    ++forks_;
    return Paths{assuming(path, is_named).value(), assuming(path, !is_named).value()};
  }
  const auto refuse = [&](std::string reason) {
    Path refused = path;
    switch_to(refused, caller);
    return only(stuck(std::move(refused), std::move(reason)));
  };
  if ((group & bit_of(caller)) == 0)
    return refuse("a collective's mask may leave out its own lane");
  if (may_hold(!equal(mask, mask_of_lanes(claim_, group)))) {
    return refuse("a collective's mask may name a lane that makes no call");
  }
  for (const unsigned member : members_of(group)) {
    const Thread& other = path.thread(member);
    if (other.activity != Activity::waits ||
        !is_same_collective(collective_of(own), collective_of(other)) ||
        may_hold(!equal(mask, value_of(other, terms, collective_of(other).mask) & low_bits(32)))) {
      return std::nullopt;
    }
    if (in_lock_step_ && (other.next != own.next || other.divergences != own.divergences)) {
      return refuse("the lanes of a collective may have diverged, which lock step does not allow");
    }
  }
  if (collective_of(own).op == ir::WarpOp::ballot && path.lanes.size() < warp_size) {
    for (const unsigned member : members_of(group)) {
      const Thread& voter = path.thread(member);
      const Term vote = !equal(value_of(voter, terms, collective_of(voter).value), 0);
      if ((vote->sources & ~from_layout) == 0 ||
          value_of(voter, terms, collective_of(voter).value)->width != 1)
        continue;
      ++forks_;
      return split_on(path, vote);
    }
  }
  Path met = path;
  exchange(met, group);
  return only(std::move(met));
}

// From sm_70 on, any of the lanes that stand at the instruction may pass it together.
Paths Executor::meet_at_active_mask(const Path& path) {
  const CallerSet waiting =
      callers_where(path, [](const Thread& each) { return each.activity == Activity::waits; });
  for (const unsigned caller : members_of(waiting)) {
    const Thread& own = path.thread(caller);
    if (collective_of(own).op != ir::WarpOp::active_mask) continue;
    const CallerSet here = waiting & callers_where(path, [&](const Thread& each) {
                             return each.next == own.next && each.divergences == own.divergences;
                           });
    const bool more_may_come = std::ranges::any_of(
        members_of(waiting & ~here),
        [&](unsigned other) { return can_reach(path.thread(other).next, own.next); });
    if (more_may_come) continue;

    bool is_last = true;
    for (ir::Label label = 0; label < program_.code.size(); ++label) {
      const auto* later = std::get_if<ir::WarpCollective>(&program_.code[label].action);
      is_last &= later == nullptr || later->op != ir::WarpOp::active_mask ||
                 !can_reach(own.next + 1, label);
    }
    // Lanes that part here for good are covered by the proofs for fewer lanes.
    const bool is_full_warp = path.lanes.size() == warp_size;
    const bool stay_together =
        in_lock_step_ || (is_last && !path.has_met && here == waiting && !is_full_warp);
    if (!stay_together && (is_full_warp || can_reach(own.next + 1, own.next))) break;
    Paths paths;
    for (CallerSet group = here; group != 0; group = stay_together ? 0 : (group - 1) & here) {
      if ((group & bit_of(caller)) == 0) continue;
      exchange(paths.emplace_back(path), group);
      ++forks_;
    }
    return paths;
  }
  Path refused = path;
  switch_to(refused, std::countr_zero(waiting));
  const bool asks = collective_of(refused).op == ir::WarpOp::active_mask;
  return only(stuck(std::move(refused),
                    asks ? "it asks which lanes are active where too many answers are possible"
                         : "a collective may wait for lanes that never come"));
}

Term Executor::received(const Path& path, unsigned caller, CallerSet group) {
  Terms& terms = claim_.terms();
  const Thread& own = path.thread(caller);
  const ir::WarpCollective& action = collective_of(own);
  const auto given_by = [&](unsigned member) {
    const Thread& thread = path.thread(member);
    return value_of(thread, terms, collective_of(thread).value) & ir::mask_of(action.type);
  };
  const std::vector<unsigned> members = members_of(group);
  if (action.op == ir::WarpOp::active_mask || action.op == ir::WarpOp::sync)
    return mask_of_lanes(claim_, group);
  if (action.op == ir::WarpOp::reduce) {
    Term total = given_by(members.front());
    for (const unsigned member : std::span(members).subspan(1))
      total = apply(action.fold, action.type, total, given_by(member));
    return settled(total);
  }
  if (action.op == ir::WarpOp::shuffle) {
    const Term source = value_of(own, terms, action.source_lane) & 31;
    const auto is_from = [&](unsigned member) {
      return settled(equal(source, claim_.callers[member].lane));
    };
    Term is_member = terms.constant(0);
    for (const unsigned member : members) is_member = is_member | is_from(member);
    Term value = settled(is_member)->is(1) ? given_by(members.front()) : terms.variable(32);
    for (const unsigned member : members) value = select(is_from(member), given_by(member), value);
    return value;
  }
  Term mask = terms.constant(0);
  for (const unsigned member : members) {
    const Term is_set = action.op == ir::WarpOp::ballot ? !equal(given_by(member), 0)
                                                        : equal(given_by(member), given_by(caller));
    mask = mask | lane_mask(claim_, member, settled(is_set));
  }
  return mask;
}

void Executor::exchange(Path& path, CallerSet group) {
  const std::vector<unsigned> members = members_of(group);
  std::vector<Term> results;
  CallerSet heard_from = 0;
  for (const unsigned member : members) {
    results.push_back(received(path, member, group));
    heard_from |= path.thread(member).heard_from;
  }
  for (Access& access : path.accesses) {
    if ((access.awaited & group) != 0) access.awaited |= group;
  }
  for (std::size_t index = 0; index < members.size(); ++index) {
    switch_to(path, members[index]);
    const ir::Register result = collective_of(path).result;
    if (result != ir::no_register) path.registers[result] = results[index];
    path.heard_from = heard_from;
    path.activity = Activity::runs;
    ++path.next;
  }
  path.has_met = true;
}

}  // namespace atomcheck::symbolic
