#include "symbolic/commits.h"

#include <algorithm>
#include <bit>

#include "symbolic/ordering.h"
#include "symbolic/regrouping.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

// Past so many calls that wrote nothing, only all of them or none are tried as a group.
constexpr int most_idle_calls_for_all_subsets = 4;

// A float sum that starts from +0 differs only in the sign of a zero.
Term without_zero(Term sum) {
  Rewriter rewrite(from_operands, [](Term part) -> std::optional<Term> {
    const auto& [a, b, c] = part->operands;
    if (!part->is(Primitive::add) || !ir::is_float(part->operation.type) || !(a->is(0) || b->is(0)))
      return std::nullopt;
    return a->is(0) ? b : a;
  });
  return rewrite(sum);
}

// How the calls are shared out is a guess. What is returned states that the guess is right, so a
// bad guess can only leave the proof open.
class Commits {
 public:
  Commits(const Claim& claim, const Path& path, const Policy& policy, Heeding heeding,
          unsigned cell)
      : claim_(claim),
        path_(path),
        policy_(policy),
        cell_(cell),
        heeds_results_(heeding != Heeding::values && claim.semantics.returns != Returns::none),
        heeds_order_(heeding == Heeding::order),
        members_(path.accesses.size()) {
    for (unsigned caller = 0; caller < claim.callers.size(); ++caller) {
      if (is_yet_to_act(claim, path, caller, cell)) place(caller);
    }
  }

  Term are_right() const {
    Term right = are_right_with(0, 0);
    const bool tries_all = std::popcount(idle_) <= most_idle_calls_for_all_subsets;
    for (CallerSet group = idle_; group != 0 && !right->is(1);
         group = tries_all ? (group - 1) & idle_ : 0) {
      if (claim_.semantics.returns == Returns::none && std::popcount(group) > 1)
        right = right | are_right_with(members_.size(), group);
      for (std::size_t index = 0; index < members_.size(); ++index) {
        if (could_commit(index) && std::popcount(group | members_[index]) > 1)
          right = right | are_right_with(index, group);
      }
    }
    return right;
  }

  // Puts any value in the place of each large combination, whose inside no longer matters.
  Term abstracted(Term predicate) const {
    if (totals_.empty()) return predicate;
    for (const auto& [total, any] : totals_)
      predicate = predicate & is_admissible_total(claim_, total);
    return substituted(condition_of(path_) & predicate, totals_);
  }

 private:
  // A call belongs to the last write whose value its operand went into, or else to its own.
  void place(unsigned caller) {
    const CallerSet own = CallerSet{1} << caller;
    for (const bool by_value : {true, false}) {
      for (std::size_t index = members_.size(); index-- > 0;) {
        const Access& access = path_.accesses[index];
        const Sources sources = access.target_after.sources();
        if (!access.writes || access.is_summed_up ||
            (by_value ? (sources & own) == 0 : access.caller != caller))
          continue;
        members_[index] |= own;
        return;
      }
    }
    idle_ |= own;
  }

  // A write, or the last that its lane saw of the cell.
  bool could_commit(std::size_t index) const {
    const Access& access = path_.accesses[index];
    const auto is_later = [&](const Access& other) {
      return other.caller == access.caller && other.strong && !other.is_summed_up;
    };
    return access.strong && !access.is_summed_up &&
           (access.writes ||
            std::ranges::none_of(std::span(path_.accesses).subspan(index + 1), is_later));
  }

  // With `group` of the idle calls added to that access. Past the last, they cancel each other out.
  Term are_right_with(std::size_t joined, CallerSet group) const {
    const Access at_start{
        .target_before = claim_.first_cell, .target_after = claim_.first_cell, .begun = group};
    Term right = joined == members_.size() ? commits(at_start, group) : claim_.terms().constant(1);
    for (std::size_t index = 0; index < members_.size() && !right->is(0); ++index) {
      if (path_.accesses[index].is_summed_up) continue;
      right =
          right & commits(path_.accesses[index], members_[index] | (index == joined ? group : 0));
    }
    for (CallerSet alone = idle_ & ~group; alone != 0 && !right->is(0); alone &= alone - 1) {
      const unsigned caller = std::countr_zero(alone);
      right = right & is_excused(claim_, path_, {.policy = policy_, .in_order = heeds_order_},
                                 caller, cell_,
                                 heeds_results_ ? std::optional(result_of(caller)) : std::nullopt);
    }
    return right;
  }

  Wide result_of(unsigned caller) const {
    return cell_of(claim_, path_.thread(caller).result.value(), cell_);
  }
  Arguments arguments(unsigned caller) const {
    return arguments_of(claim_, claim_.callers[caller], cell_);
  }

  Term commits(const Access& access, CallerSet group) const {
    const Wide old = cell_of(claim_, access.target_before, cell_);
    const Wide stored = cell_of(claim_, access.target_after, cell_);
    if (group == 0) return equal(old, stored);
    if (!can_take_effect_at(claim_, access, group) ||
        (heeds_order_ && !has_claimed_order(claim_, access, group, access.writes)))
      return claim_.terms().constant(0);

    const std::vector<unsigned> order = members_of(group);
    if (order.size() > 1) {
      if (const std::optional<Term> right = as_one_call(order, old, stored)) return *right;
    }
    return one_by_one(order, old, stored);
  }

  Term one_by_one(std::span<const unsigned> order, Wide old, Wide stored) const {
    Term right = claim_.terms().constant(1);
    for (const unsigned caller : order) {
      const bool is_last = caller == order.back();
      const Wide next =
          is_last ? stored : correct_result(claim_, arguments(caller), old, policy_.nan);
      if (is_last) right = right & may_store(claim_, policy_, arguments(caller), old, stored);
      if (heeds_results_)
        right =
            right & may_return(claim_, policy_, arguments(caller), old, next, result_of(caller));
      old = next;
    }
    return right;
  }

  bool may_regroup() const {
    return is_exact_to_regroup(claim_, policy_.nan) ||
           (claim_.semantics.returns == Returns::none &&
            policy_.caveats.contains(Kind::reassociates));
  }

  // Nothing unless the code combines the operands, and the results are plain to see.
  std::optional<Term> as_one_call(std::span<const unsigned> order, Wide old, Wide stored) const {
    if (!combiner_of(claim_)) return std::nullopt;
    std::vector<Term> operands;
    if (!may_regroup()) {
      for (const unsigned caller : order) operands.push_back(arguments(caller).operand.low);
      // Asking the solver whether that makes a difference would take long.
      return total_in(claim_, stored.low, operands, without_zero)
                 ? std::optional(claim_.terms().constant(0))
                 : std::nullopt;
    }
    for (const unsigned caller : order) {
      if (!heeds_results_) {
        operands.push_back(arguments(caller).operand.low);
        continue;
      }
      const bool returns_old = claim_.semantics.returns == Returns::old_value;
      if (!returns_old) operands.push_back(arguments(caller).operand.low);
      if (!comes_of(claim_, result_of(caller).low, old.low, operands)) return std::nullopt;
      if (returns_old) operands.push_back(arguments(caller).operand.low);
    }
    if (comes_of(claim_, stored.low, old.low, operands)) return claim_.terms().constant(1);
    const std::optional<Term> total = find_in_step(path_, stored.low, [&](Term root) {
      return total_in(claim_, root, operands, without_zero);
    });
    if (!total) return std::nullopt;
    if (without_zero(*total) != *total && !policy_.caveats.contains(Kind::zero_sign))
      return claim_.terms().constant(0);
    if (order.size() > most_idle_calls_for_all_subsets)
      totals_.try_emplace(*total, claim_.terms().variable((*total)->width));
    return may_store(claim_, policy_, {*total, *total}, old, stored);
  }

  const Claim& claim_;
  const Path& path_;
  const Policy& policy_;
  unsigned cell_;
  bool heeds_results_;
  bool heeds_order_;
  std::vector<CallerSet> members_;  // of each access
  CallerSet idle_ = 0;              // the calls that no write seems to be for
  mutable std::map<Term, Term> totals_;
};

}  // namespace

bool is_judged(const Claim& claim, const Path& path, unsigned caller) {
  return claim.callers[caller].on_target && (path.excused & bit_of(caller)) == 0;
}

bool is_yet_to_act(const Claim& claim, const Path& path, unsigned caller, unsigned cell) {
  return is_judged(claim, path, caller) && claim.callers[caller].is_on(cell) &&
         !path.due.contains({caller, cell});
}

Term breaks_commits(const Claim& claim, const Path& path, const Policy& policy, Heeding heeding) {
  Term broken = claim.terms().constant(0);
  if (path.stage != Stage::returned) return broken;
  if (path.has_reassociated && !policy.caveats.contains(Kind::reassociates)) return !broken;
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    const Commits commits(claim, path, policy, heeding, cell);
    const Term is_wrong = !commits.are_right();
    broken = broken | commits.abstracted(is_wrong);
  }
  for (const auto& [call, due] : path.due) {
    const auto [caller, cell] = call;
    if (heeding == Heeding::values || !is_judged(claim, path, caller)) continue;
    if (heeding == Heeding::order && (yet_to_acquire(path) & bit_of(caller)) != 0)
      return claim.terms().constant(1);
    if (claim.semantics.returns == Returns::none) continue;
    const Wide result = cell_of(claim, path.thread(caller).result.value(), cell);
    const Arguments arguments = arguments_of(claim, claim.callers[caller], cell);
    broken = broken | !may_return(claim, policy, arguments, due, due, result);
  }
  return broken;
}

}  // namespace atomcheck::symbolic
