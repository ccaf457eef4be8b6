#include "prove/witness.h"

#include <algorithm>

#include "generate/operands.h"
#include "generate/shapes.h"
#include "oracle/cell.h"

namespace atomcheck::prove {
namespace {

using symbolic::Sighting;
using symbolic::Witness;

// The arguments that take a cell from one value to the other, as nearly as the op can.
generate::Arguments step_between(const Semantics& semantics, CellBits from, CellBits to) {
  const auto inverse = [&](Op op, CellBits left, CellBits right) {
    const Semantics other{semantics.format, op};
    const bool exists = has_meaning(other.format, op) && oracle::is_defined(other, left, right);
    return generate::Arguments{exists ? oracle::apply(other, left, right) : to};
  };
  switch (semantics.op) {
    case Op::add: return inverse(Op::sub, to, from);
    case Op::sub: return inverse(Op::sub, from, to);
    case Op::mul: return inverse(Op::div, to, from);
    case Op::div: return inverse(Op::div, from, to);
    case Op::bit_xor: return {from ^ to};
    case Op::cas: return {to, from};
    default: return {to & operand_fields(semantics).mask()};
  }
}

class CaseBuilder {
 public:
  CaseBuilder(const Witness& witness, const generate::Domain& domain, WitnessCases& cases)
      : witness_(witness), domain_(domain), cases_(cases) {}

  void add_all() {
    std::vector<Sighting> seen = witness_.sightings;
    seen.push_back({.cell = witness_.first_cell});
    for (auto start = seen.begin(); start != seen.end(); ++start) {
      cases_.values.push_back(static_cast<Bits>(start->cell));
      keep(cases_.solos, call_on(*start, 1));
      add_race(*start, {{witness_.operand, witness_.expected}});
      std::vector<generate::Arguments> rivals;
      for (auto next = start + 1; next < seen.end() - 1; ++next) {
        if (next->cell == next[-1].cell) continue;
        rivals.push_back(step_between(domain_.semantics, next[-1].cell, next->cell));
        add_race(*start, rivals);
      }
    }
    cases_.values.push_back(static_cast<Bits>(witness_.operand));
  }

 private:
  Case call_on(const Sighting& sighting, std::uint32_t callers) const {
    const Format format = domain_.semantics.format;
    const generate::Shape shape = generate::independent_callers(domain_, callers);
    Case input{
        .space = domain_.space,
        .view_offset = witness_.view_offset,
        .count = witness_.count,
        .blocks = shape.blocks,
        .threads_per_block = shape.threads_per_block,
        .timed = callers > 1,
        .calls = {
            {.index = witness_.index, .operand = witness_.operand, .expected = witness_.expected}}};
    input.initial.resize(offset_of(input, format, input.count));
    const std::uint32_t target = offset_of(input, format, witness_.index);
    for (std::uint32_t place = 0; place < sighting.size; ++place) {
      const std::int64_t offset = target + sighting.offset + place;
      if (offset < 0 || offset >= std::ssize(input.initial)) continue;
      const Bits byte = sighting.bytes >> 8 * place;
      input.initial[offset] =
          static_cast<std::uint8_t>(format == Format::boolean ? byte % 2 : byte);
    }
    store(input.initial, target, format, sighting.cell);
    return input;
  }

  void add_race(const Sighting& start, const std::vector<generate::Arguments>& rivals) {
    Case input = call_on(start, 2);
    for (std::uint32_t round = 0; round < rivals.size(); ++round) {
      input.calls.push_back({.thread = input.blocks * input.threads_per_block - 1,
                             .round = round,
                             .index = witness_.index,
                             .operand = rivals[round].operand,
                             .expected = rivals[round].expected});
    }
    keep(cases_.races, std::move(input));
  }

  void keep(std::vector<Case>& cases, Case input) const {
    if (!generate::is_admissible(domain_.semantics, input)) return;
    if (std::ranges::find(cases, input) == cases.end()) cases.push_back(std::move(input));
  }

  const Witness& witness_;
  const generate::Domain& domain_;
  WitnessCases& cases_;
};

bool fits_in_a_case(const Witness& witness, const generate::Domain& domain) {
  const std::uint64_t bytes =
      witness.view_offset + std::uint64_t{witness.count} * bytes_of(domain.semantics.format);
  return bytes <= (domain.space == Space::shared ? max_shared_bytes : max_global_bytes / 64);
}

}  // namespace

WitnessCases cases_from(std::span<const Witness> witnesses, const generate::Domain& domain) {
  WitnessCases cases;
  for (const Witness& witness : witnesses) {
    if (domain.semantics.collective != Collective::none) {
      cases.values.push_back(static_cast<Bits>(witness.operand));
      continue;
    }
    if (fits_in_a_case(witness, domain)) CaseBuilder(witness, domain, cases).add_all();
  }
  return cases;
}

}  // namespace atomcheck::prove
