#include "symbolic/steps.h"

#include <algorithm>

#include "symbolic/floats.h"
#include "symbolic/focus.h"
#include "symbolic/independence.h"
#include "symbolic/regrouping.h"
#include "symbolic/rewriting.h"

namespace atomcheck::symbolic {
namespace {

std::vector<Term> terms_of(const Step& step) {
  std::vector<Term> terms;
  for (const Wide& value : {step.arguments.operand, step.arguments.expected, step.old, step.stored})
    terms.insert(terms.end(), {value.low, value.high});
  return terms;
}

// The facts on those terms, and on what these tie them to.
Term facts_on(const std::vector<Term>& terms, Term condition) {
  const std::vector<Term> all = joined_by(Primitive::bit_and, condition);
  std::vector<Term> facts;
  for (unsigned link = 0; link < 2; ++link) {
    std::set<Term> variables = variables_in(facts);
    std::erase_if(variables, [](Term variable) { return (variable->sources & from_run) == 0; });
    variables.merge(variables_in(terms));
    facts = all;
    std::erase_if(facts, [&](Term fact) { return !mentions(fact, variables); });
  }
  return all_of(*condition->terms, facts);
}

Policy strict_policy(const Claim& claim) {
  return {.nan = first_nan_rule(claim.semantics)};
}

}  // namespace

// Most goals fail whatever the other values are, and whatever came before.
bool StepChecker::is_never(Term goal, const std::vector<Term>& subjects) {
  const Focus focus({claim_.layout});
  return solver_.solve(focus.on(goal, subjects)).answer == Answer::never ||
         solver_.solve(focus.on(goal, {goal})).answer == Answer::never;
}

bool StepChecker::is_right(const Step& step, Term condition) {
  std::vector<Term> key = terms_of(step);
  const Term facts = facts_on(key, condition);
  key.push_back(facts);
  const auto known = survey_.step_is_right.find(key);
  if (known != survey_.step_is_right.end()) return known->second;
  return survey_.step_is_right[key] = is_right_for_any(step, facts);
}

// With any values in the place of an old value that was shuffled and of a merged operand, every
// step of every group is the same query.
bool StepChecker::is_right_for_any(const Step& step, Term facts) {
  Unknowns unknowns = path_.unknowns;
  std::map<Term, Term> parts;
  Rewriter note_marked(from_target, [&](Term part) -> std::optional<Term> {
    if (!part->is(Primitive::move)) return std::nullopt;
    parts[part] = unknowns.next(part->width, from_target);
    return part;
  });
  note_marked(step.old.low);
  note_marked(step.old.high);
  if (step.is_merged) {
    const Term total = step.arguments.operand.low;
    facts = facts & is_admissible_total(claim_, total);
    const Term inside = total->is(Primitive::bit_xor) && total->operands[1]->is_constant()
                            ? total->operands[0]
                            : total;
    parts[inside] = unknowns.next(inside->width, from_target);
  }

  Rewriter rewrite(parts);
  const auto any = [&](Wide value) { return Wide(rewrite(value.low), rewrite(value.high)); };
  const Step general{
      {any(step.arguments.operand), any(step.arguments.expected)}, any(step.old), any(step.stored)};
  const Term breach =
      !may_store(claim_, strict_policy(claim_), general.arguments, general.old, general.stored);
  return is_never(rewrite(facts) & is_admissible(claim_, general.old) & breach, terms_of(general));
}

// As a 16-bit float sum or product, if it is one that was worked out in f32 and rounded back.
Term StepChecker::restated(Term term) {
  const Type type = cell_type(claim_);
  if (!ir::is_float(type) || ir::width_of(type) != 16 || !is_arithmetic(claim_.semantics.op))
    return term;
  const auto [entry, is_new] = survey_.restated.try_emplace(term, term);
  if (!is_new) return entry->second;
  const Primitive primitive = combiner_of(claim_).value();
  const std::vector<Term> parts = subterms(term);
  const auto wide = std::ranges::find_if(parts.rbegin(), parts.rend(), [&](Term part) {
    return part->is(primitive) && part->operation.type == Type::f32 &&
           part->operation.rounding == ir::Rounding::nearest_even;
  });
  if (wide == parts.rend()) return term;

  const Term any = claim_.terms().numbered_variable(0, 32, from_elsewhere);
  const Term rounded = substituted(term, {{*wide, any}}) & low_bits(16);
  if (rounded->sources != from_elsewhere ||
      !is_never(!same_value(type, rounded, convert(Type::f32, type, any)), {any}))
    return term;
  std::vector<Term> narrow;
  for (const Term operand : std::span((*wide)->operands).first(2)) {
    if (type == Type::bf16 && (operand->ones & low_bits(16)) == 0)
      narrow.push_back(restated(operand >> 16));
    if (operand->is(Primitive::convert) && operand->operation.type == type &&
        operand->operation.result_type == Type::f32)
      narrow.push_back(restated(operand->operands[0]));
  }
  return entry->second = narrow.size() == 2 ? apply(primitive, type, narrow[0], narrow[1]) : term;
}

bool StepChecker::is_right_as_one(std::span<const Term> operands, Term old, Term stored) {
  if (claim_.semantics.reference) {
    const std::optional<Term> total =
        find_in_step(path_, stored, [&](Term root) { return selection_in(root, operands); });
    return total && stands_for_all(*total, operands) &&
           is_right({{*total, *total}, old, stored, true});
  }
  if (!ir::is_float(cell_type(claim_))) {
    const auto is_all_of_them = [&](Term it) { return comes_of(claim_, it, old, operands); };
    const auto is_unchanged_by_them = [&](Term fact) {
      const auto& [a, b, c] = fact->operands;
      return fact->is(Primitive::equal) &&
             ((a == stored && is_all_of_them(b)) || (b == stored && is_all_of_them(a)));
    };
    if (is_all_of_them(stored) || std::ranges::any_of(path_.facts, is_unchanged_by_them))
      return true;
  }
  const std::optional<Term> total = find_in_step(path_, stored, [&](Term root) {
    return total_in(claim_, root, operands, [&](Term part) { return restated(part); });
  });
  if (total) return is_right({{*total, *total}, old, stored, true});
  return is_min_or_max(claim_.semantics.op) && is_right_for_the_best(operands, old, stored);
}

// Nothing is known of a reference's algebra. So each pick between two values must do to any cell
// what both would do, in one order or the other.
bool StepChecker::stands_for_all(Term selection, std::span<const Term> operands) {
  if (std::ranges::count(operands, selection) != 0) return true;
  const std::set<Term> two = alternatives_in(selection);
  if (two.size() != 2) return false;
  const Term a = *two.begin();
  const Term b = *two.rbegin();
  if ((a->sources & b->sources) != 0 || (a->sources | b->sources) != selection->sources ||
      !stands_for_all(a, operands) || !stands_for_all(b, operands))
    return false;

  Unknowns unknowns = path_.unknowns;
  const Term old = unknowns.next(width_of(claim_.semantics.format));
  const Term one = unknowns.next(a->width);
  const Term other = unknowns.next(b->width);
  const Term picked = substituted(selection, {{a, one}, {b, other}});
  const auto does_both = [&](Term first, Term second) {
    const auto after = [&](Term operand) { return claim_.step->of(old, operand); };
    return is_never(!may_store(claim_, {}, {second, second}, after(first), after(picked)),
                    {old, first, second});
  };
  return does_both(one, other) || does_both(other, one);
}

// The code picks among keys that it has made of the operands, as it must to use an integer min or
// max on floats. Whichever key wins, its operand has to do what is done, and to beat the others.
bool StepChecker::is_right_for_the_best(std::span<const Term> operands, Term old, Term stored) {
  const std::optional<Choice> choice =
      find_in_step(path_, stored, [&](Term root) { return choice_in(root, operands); });
  for (std::size_t best = 0; choice && best < operands.size(); ++best) {
    const Term key = choice->keys[best];
    Rewriter wins({{choice->whole, key}});
    if (!is_right({{operands[best], operands[best]}, old, wins(stored)}, wins(condition_of(path_))))
      return false;
    for (std::size_t other = 0; other < operands.size(); ++other) {
      const Term loses = equal(apply(choice->whole->operation, key, choice->keys[other], key), key);
      const Term is_beaten =
          may_store(claim_, strict_policy(claim_), {operands[other], operands[other]},
                    operands[best], operands[best]);
      if (other != best && !is_never(loses & !is_beaten, {operands[best], operands[other]}))
        return false;
    }
  }
  return choice.has_value();
}

}  // namespace atomcheck::symbolic
