// Checks what one access does against what a call, or several as one, would do there.
#pragma once

#include <map>
#include <vector>

#include "symbolic/specification.h"
#include "symbolic/variables.h"

namespace atomcheck::symbolic {

// What is done to one cell.
struct Step {
  Arguments arguments;
  Wide old;
  Wide stored;
  bool is_merged = false;  // the operand is the code's own total of several
};

class StepChecker {
 public:
  StepChecker(const Claim& claim, Solver& solver, Survey& survey, const Path& path)
      : claim_(claim), solver_(solver), survey_(survey), path_(path) {}

  bool is_right(const Step& step) { return is_right(step, condition_of(path_)); }

  // Whether the code has merged `operands` into one, and takes `old` to `stored` by that.
  bool is_right_as_one(std::span<const Term> operands, Term old, Term stored);

 private:
  bool is_right(const Step& step, Term condition);
  bool is_right_for_any(const Step& step, Term facts);
  bool is_right_for_the_best(std::span<const Term> operands, Term old, Term stored);
  bool stands_for_all(Term selection, std::span<const Term> operands);
  Term restated(Term term);
  bool is_never(Term goal, const std::vector<Term>& subjects);

  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  const Path& path_;
};

}  // namespace atomcheck::symbolic
