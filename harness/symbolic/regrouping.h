// Recognises a term as an op applied to some values, in any order and grouping. No solver can do
// that for the 32 operands of a warp.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>

#include "symbolic/claim.h"
#include "symbolic/path.h"

namespace atomcheck::symbolic {

// The primitive that merges two operands into one, if the op has one.
std::optional<Primitive> combiner_of(const Claim& claim);

// Whether no caveat is needed to merge operands.
bool is_exact_to_regroup(const Claim& claim, NanRule nan);

// Whether the cell's bits of `term` are `old` after these operands.
bool comes_of(const Claim& claim, Term term, Term old, std::span<const Term> operands);

// The one operand that does what these do, if the code has worked it out on the way to `root`.
// `restated` gives a term's value in plainer words, modulo NaN payloads.
std::optional<Term> total_in(const Claim& claim, Term root, std::span<const Term> operands,
                             const std::function<Term(Term)>& restated = std::identity());

// What follows for a total from what is assumed of its operands.
Term is_admissible_total(const Claim& claim, Term total);

// The least or the greatest of some integers, each of which is made of one operand.
struct Choice {
  Term whole;
  std::vector<Term> keys;  // in the order of the operands
};

std::optional<Choice> choice_in(Term root, std::span<const Term> operands);

// What a selection picks among, down to values that are made of fewer lanes' operands than it is.
std::set<Term> alternatives_in(Term selection);

// The outermost selection among those operands alone.
std::optional<Term> selection_in(Term root, std::span<const Term> operands);

// What `find` finds in the stored value. Where calls change nothing, what the code made of their
// operands shows only in the condition of the path.
template <typename Find>
auto find_in_step(const Path& path, Term stored, const Find& find) {
  const auto found = find(stored);
  return found ? found : find(condition_of(path));
}

}  // namespace atomcheck::symbolic
