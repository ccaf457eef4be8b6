#include "generate/simpler_values.h"

#include <algorithm>
#include <bit>

#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

bool is_negative(Format lane, Bits value) {
  return facts(lane).is_signed && (value & sign_bit(lane)) != 0;
}

Bits negated(Format lane, Bits value) {
  return is_float(lane) ? value ^ sign_bit(lane) : (0 - value) & mask_of(lane);
}

Bits absolute(Format lane, Bits value) {
  return is_negative(lane, value) ? negated(lane, value) : value;
}

unsigned lane_complexity(Format lane, Bits value) {
  const unsigned sign = is_negative(lane, value) ? 3 : 0;
  const Bits size = absolute(lane, value);
  if (size == 0) return sign;
  if (!is_float(lane))
    return sign + static_cast<unsigned>(std::bit_width(size) + std::popcount(size));

  const unsigned fraction_bits = facts(lane).fraction_bits;
  const Bits fraction = size & (smallest_normal(lane) - 1);
  const int exponent = static_cast<int>(size >> fraction_bits) - exponent_bias(lane);
  const auto distance = static_cast<unsigned>(exponent < 0 ? 1 - exponent : exponent);
  // The plainest subnormal is the smallest; any other value is plainer with a short fraction.
  const int length =
      is_subnormal(lane, size)
          ? static_cast<int>(std::bit_width(fraction))
          : static_cast<int>(fraction_bits) - std::countr_zero(fraction | smallest_normal(lane));
  return 2 + sign + distance + static_cast<unsigned>(length + std::popcount(fraction));
}

void add_float_variants(std::vector<Bits>& values, Format lane, Bits value) {
  const Bits fraction_mask = smallest_normal(lane) - 1;
  const Bits one = oracle::from_scaled(lane, 1);
  const Bits exponent_mask = sign_bit(lane) - smallest_normal(lane);
  const Bits exponent = value & exponent_mask;
  const Bits rest = value & ~exponent_mask;
  const Bits halfway = (exponent / 2 + one / 2) & exponent_mask;
  const Bits step =
      exponent > one ? exponent - smallest_normal(lane) : exponent + smallest_normal(lane);
  values.insert(values.end(), {quiet_nan(lane), 1, rest | one, rest | halfway, rest | step,
                               value & ~fraction_mask, (value & ~fraction_mask) | 1});
}

std::vector<Bits> lane_variants(Format lane, Bits value) {
  if (lane == Format::boolean) return {0};
  std::vector<Bits> values{absolute(lane, value), negated(lane, 0)};
  for (const int small : {0, 1, 2, 3, -1}) values.push_back(oracle::from_scaled(lane, small));
  const unsigned digits = is_float(lane) ? facts(lane).fraction_bits : width_of(lane);
  const auto with_same_sign = [&](Bits size) {
    return is_negative(lane, value) ? negated(lane, size) : size;
  };
  const Bits size = absolute(lane, value);
  for (unsigned bit = 0; bit < digits; ++bit) {
    values.push_back(with_same_sign(size & ~(Bits{1} << bit)));
    if (bit % 4 == 0) values.push_back(with_same_sign(size >> bit << bit));
  }
  if (is_float(lane)) {
    add_float_variants(values, lane, value);
  } else {
    values.push_back(with_same_sign(size / 2));
  }
  return values;
}

}  // namespace

unsigned complexity_of(const Fields& fields, CellBits value) {
  unsigned total = 0;
  for (const Field& field : fields) total += lane_complexity(field.format, field.in(value));
  return total;
}

std::vector<CellBits> simpler_values(const Fields& fields, CellBits value) {
  std::vector<CellBits> values;
  for (const Field& field : fields) {
    for (const Bits variant : lane_variants(field.format, field.in(value))) {
      values.push_back((value & ~field.placed(mask_of(field.format))) | field.placed(variant));
    }
  }
  const unsigned limit = complexity_of(fields, value);
  std::erase_if(values, [&](CellBits other) { return complexity_of(fields, other) >= limit; });
  std::ranges::sort(values, {},
                    [&](CellBits other) { return std::pair(complexity_of(fields, other), other); });
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

}  // namespace atomcheck::generate
