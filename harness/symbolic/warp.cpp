// The lanes of a warp take turns. Each runs until it ends or comes to a collective, and when none
// can run, those that belong together meet. Their order makes no difference to what they can read,
// since memory may change at any time anyway.
#include <algorithm>
#include <bit>

#include "model/case.h"
#include "symbolic/executor.h"
#include "symbolic/live_values.h"
#include "symbolic/ordering.h"

namespace atomcheck::symbolic {
namespace {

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
bool has_kept_to_itself(const Code& code, const Path& path, unsigned caller) {
  bool has_foreign = false;
  for_each_live_value(code, path, [&](const Slot& slot, Term value) {
    const Sources own = bit_of(caller);
    has_foreign |= (value->sources & (slot.caller == caller ? from_operands & ~own : own)) != 0;
  });
  return !has_foreign;
}

Paths split_on(const Path& path, Term fact) {
  Paths outcomes;
  for (const Term side : {fact, !fact}) {
    if (std::optional<Path> outcome = assuming(path, side)) outcomes.push_back(std::move(*outcome));
  }
  return outcomes;
}

// With the outcome of a vote known, all that lanes work out from it is a matter of their numbers
// alone. They may vote on each bit of a hash, of which only the latest need be remembered.
Paths outcomes_of(Path path, const std::set<Term>& votes) {
  std::erase_if(path.facts, [](Term fact) { return (fact->sources & from_hashes) != 0; });
  path.facts_checked = path.facts_in_state = 0;
  Paths outcomes = only(std::move(path));
  for (const Term vote : votes) {
    for (const Path& outcome : std::exchange(outcomes, {}))
      append(outcomes, split_on(outcome, vote));
  }
  return outcomes;
}

void go_on_with(Path& path, unsigned caller) {
  switch_to(path, caller);
  path.stage = Stage::running;
}

}  // namespace

const ir::WarpCollective& Executor::collective_of(const Thread& thread) const {
  return std::get<ir::WarpCollective>(program_.code[thread.next].action);
}

// The rest of a call that is on its own is followed once, and not beside each path of the others.
Paths Executor::go_alone(Path path, unsigned caller) {
  Path without = path;
  excuse(without, caller);
  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    if (other != caller) excuse(path, other);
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
    const bool is_on_its_own = !code_.has_collective_after(path.thread(next).next);
    if (is_on_its_own && !claim_.callers[next].on_target) {
      switch_to(path, next);
      path.activity = Activity::ended;
    } else if (is_on_its_own && ((runnable | waiting) & ~bit_of(next)) != 0 &&
               path.accesses.empty() && has_kept_to_itself(code_, path, next)) {
      return go_alone(std::move(path), next);
    } else {
      go_on_with(path, next);
    }
    return only(std::move(path));
  }

  if (path.retried != ir::no_label) {
    path.stage = Stage::retrying;
    return only(std::move(path));
  }
  for (const unsigned caller : members_of(waiting)) {
    if (code_.asks_who_is_active(path.thread(caller).next)) continue;
    if (std::optional<Paths> met = meet_at_collective(path, caller)) return std::move(*met);
  }
  if (!stops_to_ask_) return meet_at_active_mask(path);
  return only(stuck(std::move(path), "lanes that work together may part"));
}

void Executor::answer_who_is_active(Path& path) {
  exchange(path, callers_where(
                     path, [](const Thread& each) { return each.activity == Activity::waits; }));
}

// Nothing if the lanes that this one names are not all there.
std::optional<Paths> Executor::meet_at_collective(Path& path, unsigned caller) {
  Terms& terms = claim_.terms();
  const Thread& own = path.thread(caller);
  const Term mask = value_of(own, terms, collective_of(own).mask) & low_bits(32);
  const auto may_hold = [&](Term predicate) {
    predicate = settled(path, predicate);
    return predicate->is_constant() ? predicate->is(1)
                                    : solver_.may_hold(condition_of(path) & predicate);
  };
  CallerSet group = 0;
  for (unsigned other = 0; other < path.lanes.size(); ++other) {
    const Term is_named = settled(
        path, apply(Primitive::shift_right, Type::u32, mask, claim_.callers[other].lane) & 1);
    if (!may_hold(is_named)) continue;
    group |= bit_of(other);
    if (!may_hold(!is_named)) continue;
    ++forks_;
    return split_on(path, is_named);
  }
  const auto refuse = [&](std::string reason) {
    switch_to(path, caller);
    return only(stuck(std::move(path), std::move(reason)));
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
  if (path.lanes.size() < warp_size) {
    const std::set<Term> votes = votes_at(path, group);
    if (std::ranges::any_of(votes,
                            [&](Term vote) { return !decided(path, vote)->is_constant(); })) {
      ++forks_;
      Paths outcomes = outcomes_of(path, votes);
      const auto is_on_addresses = [](Term vote) { return vote->sources == from_addresses; };
      for (Path& outcome : outcomes) {
        if (std::ranges::any_of(votes, is_on_addresses) && solver_.may_hold(layout_of(outcome)))
          settle_registers(code_, claim_, solver_, outcome);
      }
      return outcomes;
    }
  }
  exchange(path, group);
  return only(std::move(path));
}

Term Executor::given_by(const Path& path, unsigned caller) const {
  const Thread& thread = path.thread(caller);
  const ir::WarpCollective& action = collective_of(thread);
  return value_of(thread, claim_.terms(), action.value) & ir::mask_of(action.type);
}

// What the outcome of a ballot or a match turns on, besides the lanes' numbers.
std::set<Term> Executor::votes_at(const Path& path, CallerSet group) {
  std::set<Term> votes;
  for (const unsigned member : members_of(group)) {
    const ir::WarpOp op = collective_of(path.thread(member)).op;
    if (op == ir::WarpOp::ballot) votes.insert(!equal(given_by(path, member), 0));
    if (op != ir::WarpOp::match) continue;
    for (const unsigned other : members_of(group))
      votes.insert(settled(path, equal(given_by(path, member), given_by(path, other))));
  }
  std::erase_if(votes, [](Term vote) { return (vote->sources & ~from_lanes) == 0; });
  return votes;
}

// From sm_70 on, any of the lanes that stand at the instruction may pass it together.
Paths Executor::meet_at_active_mask(const Path& path) {
  const CallerSet waiting =
      callers_where(path, [](const Thread& each) { return each.activity == Activity::waits; });
  for (const unsigned caller : members_of(waiting)) {
    const Thread& own = path.thread(caller);
    if (!code_.asks_who_is_active(own.next)) continue;
    const CallerSet here = waiting & callers_where(path, [&](const Thread& each) {
                             return each.next == own.next && each.divergences == own.divergences;
                           });
    const bool more_may_come = std::ranges::any_of(
        members_of(waiting & ~here),
        [&](unsigned other) { return code_.can_reach(path.thread(other).next, own.next); });
    if (more_may_come) continue;

    const bool is_last = !code_.has_active_mask_after(own.next + 1);
    // Lanes that part here for good are covered by the proofs for fewer lanes.
    const bool is_full_warp = path.lanes.size() == warp_size;
    const bool stay_together =
        in_lock_step_ || (is_last && !path.has_met && here == waiting && !is_full_warp);
    if (!stay_together && (is_full_warp || code_.can_reach(own.next + 1, own.next))) break;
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
  const bool asks = code_.asks_who_is_active(refused.next);
  return only(stuck(std::move(refused),
                    asks ? "it asks which lanes are active where too many answers are possible"
                         : "a collective may wait for lanes that never come"));
}

Term Executor::received(Path& path, unsigned caller, CallerSet group) {
  Terms& terms = claim_.terms();
  const Thread& own = path.thread(caller);
  const ir::WarpCollective& action = collective_of(own);
  const auto given = [&](unsigned member) { return decided(path, given_by(path, member)); };
  const std::vector<unsigned> members = members_of(group);
  if (action.op == ir::WarpOp::active_mask || action.op == ir::WarpOp::sync)
    return mask_of_lanes(claim_, group);
  if (action.op == ir::WarpOp::reduce) {
    Term total = given(members.front());
    for (const unsigned member : std::span(members).subspan(1))
      total = apply(action.fold, action.type, total, given(member));
    return total;
  }
  if (action.op == ir::WarpOp::shuffle) {
    const Term source = value_of(own, terms, action.source_lane) & 31;
    const auto is_from = [&](unsigned member) {
      return settled(path, equal(source, claim_.callers[member].lane));
    };
    Term is_member = terms.constant(0);
    for (const unsigned member : members) is_member = is_member | is_from(member);
    Term value = settled(path, is_member)->is(1) ? given(members.front()) : path.unknowns.next(32);
    for (const unsigned member : members) value = select(is_from(member), given(member), value);
    // It may be the cell's value after some calls of a group: see retirement.cpp.
    const bool is_updated_cell =
        (value->sources & from_target) != 0 && (value->sources & from_operands) != 0;
    return is_updated_cell && value->width > 1 ? marked(value) : value;
  }
  Term mask = terms.constant(0);
  for (const unsigned member : members) {
    const Term is_set = action.op == ir::WarpOp::ballot ? !equal(given(member), 0)
                                                        : equal(given(member), given(caller));
    mask = mask | lane_mask(claim_, member, decided(path, settled(path, is_set)));
  }
  return mask;
}

void Executor::exchange(Path& path, CallerSet group) {
  const std::vector<unsigned> members = members_of(group);
  std::vector<Term> results;
  CallerSet heard_from = 0;
  for (const unsigned member : members) {
    results.push_back(settled(path, received(path, member, group)));
    heard_from |= path.thread(member).heard_from;
  }
  if (collective_of(path.thread(members.front())).op == ir::WarpOp::sync &&
      claim_.semantics.order != Order::relaxed)
    note_warp_barrier(path, group);
  for (Access& access : path.accesses) {
    if ((access.awaited & group) != 0) access.awaited |= group;
  }
  for (std::size_t index = 0; index < members.size(); ++index) {
    Thread& thread = path.thread_to_change(members[index]);
    const ir::Register result = collective_of(thread).result;
    if (result != ir::no_register) thread.registers[result] = results[index];
    thread.heard_from = heard_from;
    thread.activity = Activity::runs;
    ++thread.next;
  }
  path.has_met = true;
}

}  // namespace atomcheck::symbolic
