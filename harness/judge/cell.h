// Decides the calls on one element, which need not all have the same op.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "model/format.h"
#include "model/kind.h"
#include "model/semantics.h"
#include "model/violation.h"

namespace atomcheck::judge {

struct Operation {
  std::uint64_t thread = 0;
  Op op = Op::add;
  std::uint32_t commit = 0;  // a hint at the order, as in CallRecord
  Bits operand = 0;
  Bits expected = 0;  // for cas
  Bits returned = 0;
  // One operation precedes another if its end is less than the other's start, so the defaults
  // stand for times that are not known.
  std::uint64_t start = 0;
  std::uint64_t end = std::numeric_limits<std::uint64_t>::max();
};

class NumberedValues;

// Every value fits the format, of up to 8 bytes, and every op has a meaning in it.
struct Cell {
  Format format = Format::u32;
  Returns returns = Returns::old_value;
  Bits initial = 0;
  Bits final = 0;
  std::span<const Operation> operations;  // those of one thread stand in the order it made them
  NumberedValues* numbered = nullptr;     // if set, each value is a number from it, in Format::u64
};

struct Tolerance {
  KindSet caveats;  // neighbour_canonicalised here means that the cell itself may suffer it
  NanRule nan = NanRule::ignore;
  unsigned ulp = 0;
  bool finite_values = false;
  bool solo = false;  // nothing raced, so the faults are wrong-value and wrong-return
};

enum class Legality : std::uint8_t { ok, illegal, unknown };

struct Decision {
  Legality legality = Legality::ok;
  // The faults if illegal, and the caveats needed. Their calls index Cell::operations, and their
  // offsets count from the element's start.
  std::vector<Violation> violations;
  bool sensitive = false;  // it is ok, and would not be had any one call been lost
};

Decision decide(const Cell& cell, const Tolerance& tolerance = {});

// Adds the decision on the lane at `offset` to that on its vector, which starts as sensitive.
void add_lane(Decision& vector, Decision lane, unsigned offset);

}  // namespace atomcheck::judge
