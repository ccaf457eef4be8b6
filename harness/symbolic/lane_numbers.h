// Terms that a few lanes work out from their numbers alone, such as masks and ranks. There are so
// few ways to number the lanes that a table of values for each term decides which are equal.
#pragma once

#include <unordered_map>
#include <vector>

#include "symbolic/term.h"

namespace atomcheck::symbolic {

class LaneNumbers {
 public:
  static constexpr std::size_t most_lanes = 4;  // 35,960 ways

  // `lanes` are variables, in rising order of value.
  explicit LaneNumbers(std::span<const Term> lanes);

  // A constant if `term` has one value, and else the first term that was found to equal it.
  Term simplest(Term term);

 private:
  using Table = std::vector<Bits>;

  Table table_of(const ir::Compute& operation, const std::array<Term, 3>& operands) const;
  Term first_with(Table table, Term term);

  std::size_t ways_ = 0;
  std::unordered_map<Term, Term> simplest_;
  std::unordered_map<Term, Table> tables_;
  std::unordered_multimap<Bits, Term> by_hash_;
};

}  // namespace atomcheck::symbolic
