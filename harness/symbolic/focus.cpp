#include "symbolic/focus.h"

#include <map>

namespace atomcheck::symbolic {
namespace {

// No path has such a variable.
constexpr Sources from_stand_in = from_elsewhere | from_launch;

using Renaming = std::map<Term, Term>;

// Adds each subterm of `goal` whose variables are all in `renamed`.
void rename_subterms(Term goal, Renaming& renamed) {
  for (const Term part : subterms(goal)) {
    if (part->is_constant()) renamed[part] = part;
    if (part->form != Form::operation) continue;
    const auto& [a, b, c] = part->operands;
    if (!renamed.contains(a) || !renamed.contains(b) || !renamed.contains(c)) continue;
    renamed[part] = apply(part->operation, renamed[a], renamed[b], renamed[c]);
  }
}

// Replaces what is out of focus by whichever truth value helps the whole to be true.
class Weakening {
 public:
  explicit Weakening(const Renaming& renamed) : renamed_(renamed) {}

  Term towards(bool wanted, Term predicate) {
    if (const auto found = renamed_.find(predicate); found != renamed_.end()) return found->second;
    const auto [entry, is_new] = done_.try_emplace({predicate, wanted});
    if (is_new) entry->second = descend(wanted, predicate);
    return entry->second;
  }

 private:
  Term descend(bool wanted, Term predicate) {
    const auto& [a, b, c] = predicate->operands;
    if (predicate->form == Form::operation && a->width == 1 && b->width == 1) {
      if (predicate->is(Primitive::bit_and)) return towards(wanted, a) & towards(wanted, b);
      if (predicate->is(Primitive::bit_or)) return towards(wanted, a) | towards(wanted, b);
      if (predicate->is(Primitive::bit_xor) && b->is(1)) return !towards(!wanted, a);
    }
    return predicate->terms->constant(Bits{wanted});
  }

  const Renaming& renamed_;
  std::map<std::pair<Term, bool>, Term> done_;
};

}  // namespace

Focus::Focus(const std::vector<Term>& kept) : kept_(variables_in(kept)) {}

Term Focus::on(Term goal, const std::vector<Term>& subjects) const {
  Renaming renamed;
  for (const Term variable : kept_) renamed[variable] = variable;
  for (const Term variable : variables_in(subjects)) {
    if (kept_.contains(variable)) continue;
    const auto place = static_cast<unsigned>(renamed.size());
    const Term name = goal->terms->numbered_variable(place, variable->width, from_stand_in);
    renamed[variable] = name;
  }
  rename_subterms(goal, renamed);
  return Weakening(renamed).towards(true, goal);
}

}  // namespace atomcheck::symbolic
