#include "symbolic/retirement.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "symbolic/commits.h"
#include "symbolic/focus.h"
#include "symbolic/live_values.h"
#include "symbolic/ordering.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

// One value for each cell that an access touches.
using Values = std::vector<Wide>;

// What one call of a group does.
struct Step {
  unsigned caller;
  Values old;
  Values stored;
};

std::vector<Term> halves_of(const Values& values) {
  std::vector<Term> halves;
  for (const Wide& value : values) halves.insert(halves.end(), {value.low, value.high});
  return halves;
}

CallerSet operands_in(Wide value) {
  return value.sources() & from_operands;
}

bool mentions(Term term, const std::set<Term>& variables) {
  return std::ranges::any_of(term->terms->variables_of(term),
                             [&](Term variable) { return variables.contains(variable); });
}

// Gives each outermost marked part of the values an unknown.
void add_marked_parts(const Values& values, Unknowns& unknowns, std::map<Term, Term>& parts) {
  Rewriter search(from_target, [&](Term part) -> std::optional<Term> {
    if (!part->is(Primitive::move)) return std::nullopt;
    if (!parts.contains(part)) parts[part] = unknowns.next(part->width, from_target);
    return part;
  });
  for (const Term half : halves_of(values)) search(half);
}

// The calls that one access commits, found by going back from the value that it leaves. A call's
// old value is what the access found, or else one that its lane holds.
class Group {
 public:
  Group(const Code& code, const Claim& claim, Solver& solver, Survey& survey, Path& path,
        const Access& access)
      : code_(code), claim_(claim), solver_(solver), survey_(survey), path_(path), access_(access) {
    for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
      if (is_to_other_lanes(claim, access, cell)) continue;
      cells_.push_back(cell);
      found_.push_back(cell_of(claim, access.target_before, cell));
      left_.push_back(cell_of(claim, access.target_after, cell));
    }
    for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
      const auto is_due = [&](unsigned cell) { return path.due.contains({caller, cell}); };
      if (is_judged(claim, path, caller) && can_take_effect_at(claim, access, bit_of(caller)) &&
          releases_as_claimed(claim, access, bit_of(caller), access.writes) &&
          (access.reads || !acquires(claim.semantics.order)) &&
          std::ranges::none_of(cells_, is_due))
        open_ |= bit_of(caller);
    }
  }

  // The calls that it has retired, if any.
  CallerSet retire() {
    if (cells_.empty() || open_ == 0) return 0;
    if (access_.writes) {
      return has_steps(operands_in(left_.front()), left_, open_) ? note_results() : 0;
    }
    // Calls that change nothing have compared their result with what was found.
    const std::set<Term> found = variables_in(halves_of(found_));
    for (const Term fact : path_.facts) {
      const CallerSet callers = fact->sources & from_operands;
      if (callers != 0 && mentions(fact, found) && has_steps(callers, left_, open_))
        return note_results();
    }
    return 0;
  }

 private:
  // Whether calls among `open` lead to `stored`, which is made of the operands of `callers`.
  bool has_steps(CallerSet callers, const Values& stored, CallerSet open) {
    if (callers == 0 || (callers & ~open) != 0) return false;
    const unsigned last = std::bit_width(callers) - 1;
    for (const Values& old : candidates(last, callers & ~bit_of(last))) {
      const Step step{last, old, stored};
      if (!is_right(step) ||
          (old != found_ && !has_steps(operands_in(old.front()), old, open & ~bit_of(last))))
        continue;
      steps_.push_back(step);
      return true;
    }
    return false;
  }

  // For the old values of `caller`, after the calls of `earlier`.
  std::vector<Values> candidates(unsigned caller, CallerSet earlier) const {
    const Thread& thread = path_.thread(caller);
    // What an exchange stores shows nothing of the calls before it.
    if (claim_.semantics.op == Op::exch && claim_.semantics.returns == Returns::old_value) {
      if (thread.activity != Activity::ended) return {};
      Values results;
      for (const unsigned cell : cells_)
        results.push_back(cell_of(claim_, thread.result.value(), cell));
      return {results};
    }
    if (earlier == 0) return {found_};

    const unsigned width = width_of(claim_.semantics.format) / cells_in_target(claim_);
    std::vector<Term> held;
    for_each_live_value(code_, thread, [&](const Slot&, Term value) {
      for (unsigned position = 0; position < value->width; position += width) {
        if ((value->sources & earlier) != earlier || (value->sources & from_target) == 0) break;
        const Term slice = bits_at(value, position, std::min(width, 64U));
        if (operands_in(slice) == earlier && std::ranges::count(held, slice) == 0)
          held.push_back(slice);
      }
    });
    // The compiler numbers registers in the order of the cells.
    const std::size_t needed = width > 64 ? 2 : cells_.size();
    std::vector<Values> all;
    for (std::size_t first = 0; first + needed <= held.size(); ++first) {
      const std::span slices = std::span(held).subspan(first, needed);
      all.push_back(width > 64 ? Values{{slices[0], slices[1]}}
                               : Values(slices.begin(), slices.end()));
    }
    return all;
  }

  bool is_right(const Step& step) {
    std::vector<Term> key = halves_of(step.old);
    for (const Term half : halves_of(step.stored)) key.push_back(half);
    for (const Term half : halves_of(operands_of(step.caller))) key.push_back(half);
    const std::set<Term> variables = variables_in(key);
    Term facts = claim_.terms().constant(1);
    for (const Term fact : path_.facts) {
      if (mentions(fact, variables)) facts = facts & fact;
    }
    key.push_back(facts);
    key.push_back(claim_.terms().constant(cells_.front()));
    const auto known = survey_.step_is_right.find(key);
    if (known != survey_.step_is_right.end()) return known->second;
    return survey_.step_is_right[key] = is_right(step, facts);
  }

  // With any old value in the place of this one, every step of every group is the same query.
  bool is_right(const Step& step, Term facts) const {
    Unknowns unknowns = path_.unknowns;
    std::map<Term, Term> parts;
    add_marked_parts(step.old, unknowns, parts);
    Rewriter rewrite(parts);
    const auto general = [&](Wide value) { return Wide(rewrite(value.low), rewrite(value.high)); };
    std::vector<Term> subjects = halves_of(operands_of(step.caller));
    std::vector<Term> ways_to_be_wrong;
    facts = rewrite(facts);
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const Arguments arguments = arguments_of(claim_, claim_.callers[step.caller], cells_[index]);
      const Wide old = general(step.old[index]);
      const Wide stored = general(step.stored[index]);
      const Policy strict{.nan = claim_.semantics.nan.value_or(NanRule::ignore)};
      facts = facts & is_admissible(claim_, old);
      ways_to_be_wrong.push_back(!may_store(claim_, strict, arguments, old, stored));
      subjects.insert(subjects.end(), {old.low, old.high, stored.low, stored.high});
    }
    Focus focus({claim_.layout});
    return std::ranges::all_of(ways_to_be_wrong, [&](Term breach) {
      const Term goal = facts & breach;
      // Most steps are right whatever the other cells hold, and whatever came before.
      const auto is_never = [&](Term it) { return solver_.solve(it).answer == Answer::never; };
      return is_never(focus.on(goal, {breach})) || is_never(focus.on(goal, subjects)) ||
             is_never(focus.on(goal, {goal}));
    });
  }

  Values operands_of(unsigned caller) const {
    Values operands;
    for (const unsigned cell : cells_) {
      const Arguments arguments = arguments_of(claim_, claim_.callers[caller], cell);
      operands.insert(operands.end(), {arguments.operand, arguments.expected});
    }
    return operands;
  }

  CallerSet note_results() {
    CallerSet retired = 0;
    for (const Step& step : steps_) {
      retired |= bit_of(step.caller);
      for (std::size_t index = 0; index < cells_.size(); ++index) {
        const Returns returns = claim_.semantics.returns;
        path_.due[{step.caller, cells_[index]}] = returns == Returns::old_value ? step.old[index]
                                                  : returns == Returns::new_value
                                                      ? step.stored[index]
                                                      : Wide(claim_.terms().constant(0));
      }
    }
    return retired;
  }

  const Code& code_;
  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  Path& path_;
  const Access& access_;
  std::vector<unsigned> cells_;
  Values found_;
  Values left_;
  CallerSet open_ = 0;  // the calls that it could commit
  std::vector<Step> steps_;
};

void forget_retired_operands(const Claim& claim, Path& path) {
  Values operands;
  for (const auto& [call, due] : path.due) {
    const Arguments arguments = arguments_of(claim, claim.callers[call.first], call.second);
    operands.insert(operands.end(), {arguments.operand, arguments.expected});
  }
  const std::set<Term> retired = variables_in(halves_of(operands));
  const auto is_still_needed = [&](Term variable) {
    return (variable->sources & from_operands) != 0 && !retired.contains(variable);
  };
  std::erase_if(path.facts, [&](Term fact) {
    return mentions(fact, retired) &&
           std::ranges::none_of(claim.terms().variables_of(fact), is_still_needed);
  });
}

// Where its calls came in a group no longer matters to a lane that goes on to other cells.
void generalise_results(const Code& code, Path& path) {
  std::map<Term, Term> unknowns;
  for_each_live_value(code, path, [&](const Slot& slot, Term value) {
    for (const auto& [call, due] : path.due) {
      const bool is_held = value == due.low || (due.low->is(Primitive::move) && value->width > 32);
      if (call.first == slot.caller && is_held && due.low->width >= 32 &&
          due.low->form == Form::operation && !unknowns.contains(due.low))
        unknowns[due.low] = path.unknowns.next(due.low->width, from_target);
    }
  });
  Rewriter general(unknowns);
  change_live_values(code, path, [&](const Slot&, Term value) { return general(value); });
  for (auto& [call, due] : path.due) due.low = general(due.low);
}

bool has_returned_its_due(const Claim& claim, const Path& path, unsigned caller) {
  const Thread& thread = path.thread(caller);
  if (thread.activity != Activity::ended || !is_judged(claim, path, caller) ||
      (yet_to_acquire(path) & bit_of(caller)) != 0)
    return false;
  const bool is_void = claim.semantics.returns == Returns::none;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const auto due = path.due.find({caller, cell});
    if (due == path.due.end() ||
        (!is_void && due->second != cell_of(claim, thread.result.value(), cell)))
      return false;
  }
  return is_void || thread.result->low->width <= width_of(claim.semantics.format);
}

}  // namespace

void retire_calls(const Code& code, const Claim& claim, Solver& solver, Survey& survey,
                  Path& path) {
  const Semantics& semantics = claim.semantics;
  if (semantics.returns == Returns::success || (has_nan_rule(semantics) && !semantics.nan)) return;
  for (std::size_t index = 0; index < path.accesses.size(); ++index) {
    const Access access = path.accesses[index];
    const auto is_next_try = [&](const Access& later) {
      return later.caller == access.caller && !later.is_summed_up &&
             (later.size == 0 || later.offset == access.offset);
    };
    if (!access.strong || access.is_summed_up ||
        (!access.writes &&
         std::ranges::any_of(path.accesses | std::views::drop(index + 1), is_next_try)))
      continue;
    const CallerSet retired = Group(code, claim, solver, survey, path, access).retire();
    if (retired == 0) continue;
    if (!acquires_as_claimed(claim, access, retired))
      path.acquisitions.push_back({access.caller, retired, access.acquires});
    path.generalised = true;
    forget_retired_operands(claim, path);
    if (access.writes || access.awaited == retired || std::popcount(retired) > 1)
      path.accesses.erase(path.accesses.begin() + static_cast<std::ptrdiff_t>(index--));
  }
  for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
    if (has_returned_its_due(claim, path, caller)) path.excused |= bit_of(caller);
  }
  if (cells_in_target(claim) > 1) generalise_results(code, path);
}

}  // namespace atomcheck::symbolic
