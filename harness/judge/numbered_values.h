// The judge works on 64-bit values. Where it can only compare values and take steps, as with a
// struct or a 128-bit integer, a number for each distinct value serves as well as the value.
#pragma once

#include <unordered_map>
#include <vector>

#include "judge/cell.h"
#include "model/fields.h"

namespace atomcheck::judge {

// The differences in a float field that do not count. A struct's padding never does.
struct Equivalence {
  bool nans = false;
  bool zeros = false;
  bool subnormals = false;  // are zeros
};

class NumberedValues {
 public:
  NumberedValues(const Semantics& semantics, Equivalence equivalence);

  const Semantics& semantics() const { return semantics_; }

  Bits number_cell(CellBits value) { return number_of(canonical(cell_, value)); }
  Bits number_operand(CellBits value) { return number_of(canonical(operand_, value)); }
  CellBits value_of(Bits number) const { return values_[number]; }

  // Whether a call may have several right results.
  bool has_choices() const { return semantics_.op == Op::complex_mul; }
  Bits result(const Operation& call, Bits old);
  void append_results(const Operation& call, Bits old, std::vector<Bits>& numbers);

  // Whether some step was asked for that has no defined result.
  bool met_undefined() const { return met_undefined_; }

 private:
  struct Hash {
    std::size_t operator()(CellBits value) const;
  };

  CellBits canonical(const Fields& fields, CellBits value) const;
  Bits number_of(CellBits value);

  Semantics semantics_;
  Equivalence equivalence_;
  Fields cell_;
  Fields operand_;
  std::vector<CellBits> values_;
  std::unordered_map<CellBits, Bits, Hash> numbers_;
  bool met_undefined_ = false;
};

}  // namespace atomcheck::judge
