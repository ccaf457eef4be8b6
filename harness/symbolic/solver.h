// Decides whether a predicate can be true. Its limits count Z3's steps and the size of circuits,
// not seconds or bytes, so a loaded machine gives the same answers as an idle one. Once the run is
// stopped, every query throws Stopped.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

enum class Answer : std::uint8_t { never, sometimes, unknown };

struct Solution {
  Answer answer = Answer::unknown;
  Valuation model;  // for `sometimes`: the predicate has been evaluated on it, and is true
};

// Thrown once a solver has done all the work that one proof may take.
struct EffortSpent : std::exception {};

class Solver {
 public:
  // Every query assumes `background`. `steps` is for each query; once two at one level of detail
  // have used it all up, the rest at that level are unknown.
  // A proof of many `cases`, such as the lanes of a vector make, gets more steps in all.
  Solver(Term background, unsigned steps, std::size_t cases = 1);
  ~Solver();

  // Leaves arithmetic uninterpreted first, and shows the solver more only while that fails.
  Solution solve(Term predicate);

  // False only if the predicate is never true. Quick, since arithmetic stays uninterpreted.
  bool may_hold(Term predicate);

  // Every value that `term` has while `predicate` holds, and perhaps others; nothing if there may
  // be more than `most`.
  std::optional<std::vector<Bits>> values_of(Term term, Term predicate, std::size_t most);

  // Nothing if there may be several.
  std::optional<Bits> only_value_of(Term term, Term predicate);

 private:
  std::optional<Solution> solve_by_substitution(Term predicate);
  std::optional<Solution> solve_by_parts(Term predicate);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace atomcheck::symbolic
