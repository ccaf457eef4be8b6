#include "symbolic/lane_numbers.h"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>

#include "model/case.h"

namespace atomcheck::symbolic {
namespace {

// The next greater number with as many bits set.
Bits next_subset(Bits subset) {
  const Bits carried = subset + (subset & (0 - subset));
  return carried | (subset ^ carried) >> (std::countr_zero(subset) + 2);
}

}  // namespace

LaneNumbers::LaneNumbers(std::span<const Term> lanes) {
  std::vector<Table> tables(lanes.size());
  for (Bits subset = low_bits(lanes.size()); subset >> warp_size == 0;
       subset = next_subset(subset), ++ways_) {
    Bits rest = subset;
    for (Table& table : tables) {
      table.push_back(std::countr_zero(rest));
      rest &= rest - 1;
    }
  }
  for (std::size_t index = 0; index < lanes.size(); ++index)
    simplest_[lanes[index]] = first_with(std::move(tables[index]), lanes[index]);
}

LaneNumbers::Table LaneNumbers::table_of(const ir::Compute& operation,
                                         const std::array<Term, 3>& operands) const {
  struct Column {
    const Bits* values;
    std::size_t stride;
  };
  const auto column = [&](Term operand) {
    return operand->is_constant() ? Column{&operand->value, 0}
                                  : Column{tables_.at(operand).data(), 1};
  };
  const Column a = column(operands[0]), b = column(operands[1]), c = column(operands[2]);
  Table table(ways_);
  for (std::size_t way = 0; way < ways_; ++way) {
    table[way] = ir::evaluate(operation, a.values[way * a.stride], b.values[way * b.stride],
                              c.values[way * c.stride]);
  }
  return table;
}

Term LaneNumbers::first_with(Table table, Term term) {
  if (std::ranges::adjacent_find(table, std::not_equal_to()) == table.end())
    return term->terms->constant(table.front());
  const Bits hash = boost::hash_range(table.begin(), table.end());
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    if (tables_.at(entry->second) == table) return entry->second;
  }
  by_hash_.emplace(hash, term);
  tables_.emplace(term, std::move(table));
  return term;
}

Term LaneNumbers::simplest(Term term) {
  if (term->is_constant()) return term;
  if (const auto found = simplest_.find(term); found != simplest_.end()) return found->second;
  std::array<Term, 3> operands = term->operands;
  for (Term& operand : operands) operand = simplest(operand);
  return simplest_[term] = first_with(table_of(term->operation, operands), term);
}

}  // namespace atomcheck::symbolic
