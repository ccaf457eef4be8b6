// What a call may store and return, under one set of caveats.
#pragma once

#include <optional>
#include <vector>

#include "judge/cell.h"

namespace atomcheck::judge {

// A wider Tolerance::ulp is not enumerated in full, and then only a lone call can be refuted.
inline constexpr unsigned max_enumerated_ulp = 32;

// What a cas that returns its success must return, if it finds `old`.
constexpr Bits success_of(const Operation& call, Bits old) {
  return old == call.expected ? 1 : 0;
}

// Values are compared in their canonical form: unless every call only moves bits, all NaNs are one.
class Rules {
 public:
  Rules(const Cell& cell, const Tolerance& tolerance);

  Rules under(KindSet caveats) const;

  const Cell& cell() const { return cell_; }
  const Tolerance& tolerance() const { return tolerance_; }
  bool allows(Kind caveat) const { return tolerance_.caveats.contains(caveat); }
  Bits initial() const { return canonical(cell_.initial); }
  Bits final() const { return canonical(cell_.final); }

  // The op of all the calls, if they share one. Add stands for sub too.
  std::optional<Op> common_op() const { return common_op_; }
  bool is_float_arithmetic() const;
  bool computes_floats() const { return computes_floats_; }

  // Whether each call has just one result, and returns the very bits that it found.
  bool is_exact() const;
  bool equates_zeros() const;
  bool may_saturate() const { return has_choices_ && computes_floats_; }

  Bits canonical(Bits value) const;
  Bits strict_result(const Operation& call, Bits old) const;

  // These two replace the contents of `values`; the second heeds what the call returned.
  void results(const Operation& call, Bits old, std::vector<Bits>& values) const;
  void steps(const Operation& call, Bits old, std::vector<Bits>& values) const;

  bool may_store(const Operation& call, Bits old, Bits stored) const;
  bool may_return(const Operation& call, Bits held) const;
  bool may_end_at(Bits held) const;

  // The value that the cell holds if a neighbour's call got to it first.
  Bits after_canonicalising(Bits held) const;

 private:
  void append_results(const Operation& call, Bits old, std::vector<Bits>& values) const;
  void append_rounded(const Operation& call, Bits old, std::vector<Bits>& values) const;
  bool is_approximate(const Operation& call, Bits old) const;

  Cell cell_;
  Tolerance tolerance_;
  std::optional<Op> common_op_;
  bool computes_floats_ = false;
  bool has_choices_ = false;  // a call may have several results, whatever the caveats
};

}  // namespace atomcheck::judge
