#include "symbolic/retirement.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "symbolic/commits.h"
#include "symbolic/independence.h"
#include "symbolic/live_values.h"
#include "symbolic/ordering.h"
#include "symbolic/regrouping.h"
#include "symbolic/rewriting.h"
#include "symbolic/steps.h"

namespace atomcheck::symbolic {
namespace {

// What one call of a group finds and leaves in one cell.
struct Effect {
  unsigned caller;
  unsigned cell;
  Wide old;
  Wide stored;
};

CallerSet operands_in(Wide value) {
  return value.sources() & from_operands;
}

// The calls that one access commits to one cell, found by going back from the value that it leaves.
// A call's old value is what the access found, or else one that its lane holds.
class Group {
 public:
  Group(const Code& code, const Claim& claim, StepChecker& checker, const Path& path,
        const Access& access, unsigned cell)
      : code_(code),
        claim_(claim),
        checker_(checker),
        path_(path),
        cell_(cell),
        found_(cell_of(claim, access.target_before, cell)),
        left_(cell_of(claim, access.target_after, cell)) {
    for (unsigned caller = 0; caller < path.lanes.size(); ++caller) {
      const CallerSet own = bit_of(caller);
      if (is_yet_to_act(claim, path, caller, cell) && can_take_effect_at(claim, access, own) &&
          releases_as_claimed(claim, access, own, access.writes) &&
          (access.reads || !acquires(claim.semantics.order)))
        open_ |= own;
    }
  }

  // False if the cell changes, and no calls were found that account for it.
  bool find() {
    if (found_ != left_) return commits(operands_in(left_));
    // Calls that change nothing have compared their result with what was found.
    const std::set<Term> found = variables_in({found_.low, found_.high});
    for (const Term fact : path_.facts) {
      if (open_ == 0 || !mentions(fact, found)) continue;
      for (const Term part : joined_by(Primitive::bit_and, fact)) {
        if (mentions(part, found) && commits(operands_in(part))) return true;
      }
    }
    return true;
  }

  std::vector<Effect> effects;
  bool has_reassociated = false;

 private:
  bool commits(CallerSet callers) {
    if (callers == 0 || (callers & ~open_) != 0) return false;
    // Lanes on other cells may have given neutral operands.
    if (std::has_single_bit(callers)) return has_steps(callers, left_) || are_one_call(callers);
    return are_one_call(callers) || has_steps(callers, left_);
  }

  bool are_one_call(CallerSet callers) {
    const Semantics& semantics = claim_.semantics;
    const bool is_exact =
        semantics.reference || std::has_single_bit(callers) || is_exact_to_regroup(claim_, nan());
    const bool has_total = semantics.reference
                               ? width_of(semantics.format) <= 64 && operand_bytes(semantics) <= 8
                               : combiner_of(claim_).has_value();
    if (semantics.returns != Returns::none || !has_total ||
        !(is_exact || is_arithmetic(semantics.op)))
      return false;
    std::vector<Term> operands;
    for (const unsigned caller : members_of(callers))
      operands.push_back(arguments(caller).operand.low);
    if (!checker_.is_right_as_one(operands, found_.low, left_.low)) return false;
    for (const unsigned caller : members_of(callers))
      effects.push_back({caller, cell_, found_, left_});
    has_reassociated = !is_exact;
    return true;
  }

  // Whether those calls lead to `stored`. What an exchange stores shows none of the calls before
  // it.
  bool has_steps(CallerSet callers, Wide stored, CallerSet later = 0) {
    if (callers == 0 || (callers & (later | ~open_)) != 0) return false;
    const unsigned last = std::bit_width(callers) - 1;
    const CallerSet earlier = callers & ~bit_of(last);
    for (const Wide& old : candidates(last, earlier)) {
      if (!checker_.is_right({arguments(last), old, stored})) continue;
      const bool is_first = earlier == 0 && old == found_;
      if (!is_first && !has_steps(earlier | operands_in(old), old, later | bit_of(last))) continue;
      effects.push_back({last, cell_, old, stored});
      return true;
    }
    return false;
  }

  // For the old value of `caller`, after the calls of `earlier`.
  std::vector<Wide> candidates(unsigned caller, CallerSet earlier) const {
    const Semantics& semantics = claim_.semantics;
    const Thread& thread = path_.thread(caller);
    if (semantics.op == Op::exch && semantics.returns == Returns::old_value) {
      if (thread.activity != Activity::ended) return {};
      return {cell_of(claim_, thread.result.value(), cell_)};
    }
    if (earlier == 0) return {found_};

    const unsigned width = width_of(semantics.format) / cells_in_target(claim_);
    std::vector<Term> held;
    for_each_live_value(code_, thread, [&](const Slot&, Term value) {
      for (unsigned position = 0; position < value->width; position += width) {
        if ((value->sources & earlier) != earlier) break;
        const Term slice = bits_at(value, position, std::min(width, 64U));
        if (operands_in(slice) == earlier && std::ranges::count(held, slice) == 0)
          held.push_back(slice);
      }
    });
    std::vector<Wide> all;
    // The compiler numbers the register of a low half first.
    for (std::size_t index = 0; index + (width > 64 ? 1 : 0) < held.size(); ++index)
      all.push_back(width > 64 ? Wide(held[index], held[index + 1]) : Wide(held[index]));
    if (semantics.returns == Returns::none) all.push_back(after(earlier));
    return all;
  }

  Wide after(CallerSet callers) const {
    Wide value = found_;
    for (const unsigned caller : members_of(callers))
      value = correct_result(claim_, arguments(caller), value, nan());
    return value;
  }

  Arguments arguments(unsigned caller) const {
    return arguments_of(claim_, claim_.callers[caller], cell_);
  }
  NanRule nan() const { return first_nan_rule(claim_.semantics); }

  const Code& code_;
  const Claim& claim_;
  StepChecker& checker_;
  const Path& path_;
  unsigned cell_;
  Wide found_;
  Wide left_;
  CallerSet open_ = 0;  // the calls that the access could commit
};

// The calls that it has retired. None unless they account for all that the access changes.
CallerSet retire_at(const Code& code, const Claim& claim, StepChecker& checker, Path& path,
                    const Access& access) {
  std::vector<Effect> effects;
  bool has_reassociated = false;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    if (is_to_other_lanes(claim, access, cell)) continue;
    Group group(code, claim, checker, path, access, cell);
    if (!group.find()) return 0;
    effects.insert(effects.end(), group.effects.begin(), group.effects.end());
    has_reassociated |= group.has_reassociated;
  }
  CallerSet retired = 0;
  const Returns returns = claim.semantics.returns;
  for (const auto& [caller, cell, old, stored] : effects) {
    retired |= bit_of(caller);
    path.due[{caller, cell}] = returns == Returns::old_value   ? old
                               : returns == Returns::new_value ? stored
                                                               : Wide(claim.terms().constant(0));
  }
  path.has_reassociated |= has_reassociated;
  return retired;
}

// Once a call's result has been found equal to its old value, a compiler may return either.
void prefer_old_values(const Code& code, Path& path) {
  std::map<Term, Term> old_values;
  for (const Term fact : joined_by(Primitive::bit_and, condition_of(path))) {
    if (!fact->is(Primitive::equal) || ir::is_float(fact->operation.type)) continue;
    const auto& [older, newer, unused] = fact->operands;
    if (older->form == Form::variable && newer->form == Form::operation && operands_in(newer) != 0)
      old_values[newer] = older;
  }
  // A part of a value may be one call of several, and has to stay in sight.
  change_live_values(code, path, [&](const Slot& slot, Term value) {
    const auto found = old_values.find(value);
    return found != old_values.end() && operands_in(value) == bit_of(slot.caller) ? found->second
                                                                                  : value;
  });
}

void forget_retired_operands(const Claim& claim, Path& path) {
  std::vector<Term> operands;
  for (const auto& [call, due] : path.due) {
    const auto [operand, expected] = arguments_of(claim, claim.callers[call.first], call.second);
    operands.insert(operands.end(), {operand.low, operand.high, expected.low, expected.high});
  }
  const std::set<Term> retired = variables_in(operands);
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
  Abstraction abstract(path.unknowns, from_target);
  for_each_live_value(code, path, [&](const Slot& slot, Term value) {
    for (const auto& [call, due] : path.due) {
      const bool is_held = value == due.low || (due.low->is(Primitive::move) && value->width > 32);
      if (call.first == slot.caller && is_held && due.low->width >= 32 &&
          due.low->form == Form::operation)
        abstract(due.low);
    }
  });
  Rewriter general(abstract.replacements());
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
    if (!claim.callers[caller].is_on(cell)) continue;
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
  StepChecker checker(claim, solver, survey, path);
  for (std::size_t index = 0; index < path.accesses.size(); ++index) {
    const Access access = path.accesses[index];
    const auto is_next_try = [&](const Access& later) {
      return later.caller == access.caller && later.strong && !later.is_summed_up &&
             (later.size == 0 || later.offset == access.offset);
    };
    if (!access.strong || access.is_summed_up ||
        (!access.writes &&
         std::ranges::any_of(path.accesses | std::views::drop(index + 1), is_next_try)))
      continue;
    const CallerSet retired = retire_at(code, claim, checker, path, access);
    if (retired == 0) continue;
    if (!acquires_as_claimed(claim, access, retired))
      path.acquisitions.push_back({access.caller, retired, access.acquires});
    path.generalised = true;
    prefer_old_values(code, path);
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
