// Learns a reference's algebra by trying it.
#include <algorithm>

#include "oracle/cell.h"
#include "oracle/oracle.h"
#include "support/hash.h"

namespace atomcheck::oracle {
namespace {

constexpr int algebra_samples = 2000;

// Laws break on ties, at the ends of the range and where a result is rounded, so values come from
// each. No float is a NaN, an infinity or a -0, on which even min and max have several readings.
class Sampler {
 public:
  CellBits any(const Fields& fields) {
    return fields.filled([&](const Field& field) { return any_lane(field.format); });
  }

 private:
  Bits next() { return mix(0, draws_++); }

  Bits any_lane(Format lane) {
    const Bits kind = next() % 4;
    const Bits bits = next();
    if (lane == Format::boolean) return bits % 2;
    if (kind == 0) return from_scaled(lane, static_cast<std::int64_t>(bits % 5) - 2);
    if (is_float(lane)) {
      const Bits value = kind == 1 ? bits & mask_of(lane)
                                   : from_scaled(lane, static_cast<std::int64_t>(bits) >> 8, -52);
      return is_finite(lane, value) && !is_zero(lane, value) ? value : 0;
    }
    if (kind == 1) return (sign_bit(lane) + bits % 5 - 2) & mask_of(lane);
    return (bits & mask_of(lane)) >> (kind == 2 ? 0 : next() % width_of(lane));
  }

  std::uint64_t draws_ = 0;
};

}  // namespace

Algebra learn_algebra(const Semantics& semantics) {
  const Fields cell = cell_fields(semantics);
  const Fields operand = operand_fields(semantics);
  const auto step = [&, mask = cell.mask()](CellBits old, CellBits value) {
    return apply(semantics, old, value) & mask;
  };
  std::vector identities{Identity::zero, Identity::negative_zero, Identity::one, Identity::real_one,
                         Identity::all_ones};
  Algebra laws{.commutes = true, .associates = semantics.operand.empty(), .idempotent = true};
  Sampler sampler;
  for (int sample = 0; sample < algebra_samples; ++sample) {
    const CellBits old = sampler.any(cell);
    const CellBits first = sampler.any(operand);
    const CellBits second = sampler.any(operand);
    const CellBits after_first = step(old, first);
    const CellBits after_both = step(after_first, second);
    laws.commutes = laws.commutes && after_both == step(step(old, second), first);
    laws.associates = laws.associates && after_both == step(old, step(first, second));
    laws.idempotent = laws.idempotent && after_first == step(after_first, first);
    std::erase_if(identities, [&](Identity identity) {
      return step(old, operand_of(identity, semantics)) != old;
    });
  }
  if (!identities.empty()) laws.identity = identities.front();
  return laws;
}

}  // namespace atomcheck::oracle
