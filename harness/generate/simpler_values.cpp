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
  const Bits exponent = value & infinity(lane);
  const Bits rest = value & ~infinity(lane);
  const Bits halfway = (exponent / 2 + one / 2) & infinity(lane);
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

unsigned complexity_of(Format format, Bits value) {
  unsigned total = 0;
  for (unsigned lane = 0; lane < lanes_of(format); ++lane) {
    total += lane_complexity(lane_format(format), lane_of(format, value, lane));
  }
  return total;
}

std::vector<Bits> simpler_values(Format format, Bits value) {
  const Format lane = lane_format(format);
  std::vector<Bits> values;
  for (unsigned index = 0; index < lanes_of(format); ++index) {
    const unsigned shift = index * width_of(lane);
    for (const Bits variant : lane_variants(lane, lane_of(format, value, index))) {
      values.push_back((value & ~(mask_of(lane) << shift)) | variant << shift);
    }
  }
  const unsigned limit = complexity_of(format, value);
  std::erase_if(values, [&](Bits other) { return complexity_of(format, other) >= limit; });
  std::ranges::sort(values, {},
                    [&](Bits other) { return std::pair(complexity_of(format, other), other); });
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

}  // namespace atomcheck::generate
