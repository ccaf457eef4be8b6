#include "agreement/operands.h"

#include "ir/soft_float.h"
#include "support/hash.h"

namespace atomcheck::agreement {
namespace {

using ir::Type;
using Word = std::uint64_t;

// From this row on, a first operand of 16 bits counts through all its values.
constexpr std::uint32_t first_counting_row = 1 << 16;

// No expression draws twice, since compilers would differ on the order.
class Draws {
 public:
  explicit Draws(Word seed) : seed_(seed) {}

  Word bits() { return mix(seed_, count_++); }
  Word below(Word limit) { return bits() % limit; }
  Word around_zero(Word reach) { return below(2 * reach + 1) - reach; }

  template <std::size_t count>
  Word one_of(const Word (&values)[count]) {
    return values[below(count)];
  }

  // The low bits are all zeros, all ones, or next to a tie.
  Word with_plain_tail(unsigned width) {
    const Word unit = Word{1} << below(width);
    const Word head = bits() & ~(unit - 1);
    return head + around_zero(1);
  }

 private:
  Word seed_;
  Word count_ = 0;
};

Word draw_integer(Type type, Draws& draws) {
  const unsigned width = ir::width_of(type);
  const Word power = Word{1} << draws.below(width);
  const Word sign = draws.below(2) == 0 ? 1 : ~Word{0};
  const Word small = draws.below(70);
  switch (draws.below(8)) {
    case 0: return draws.around_zero(1);
    case 1: return ir::sign_bit_of(type) + draws.around_zero(1);
    case 2: return small * (draws.below(4) == 0 ? sign : 1);
    case 3: return sign * power + draws.around_zero(1);
    case 4: return sign * (draws.bits() & (power - 1));
    case 5: return draws.with_plain_tail(width);
    default: return draws.bits();
  }
}

Word draw_magnitude(Type type, Draws& draws) {
  const Word unit = ir::soft::smallest_normal(type);
  const Word infinity = ir::soft::infinity(type);
  const Word one = ir::soft::one(type);
  const Word fraction = draws.with_plain_tail(ir::soft::fraction_bits(type)) & (unit - 1);
  const Word nudge = draws.around_zero(1);
  const Word gap = unit >> draws.below(ir::soft::fraction_bits(type) + 2);
  // Where the ranges of the integers and of the narrower floats end.
  const Word exponent = draws.one_of({7, 8, 15, 16, 31, 32, 63, 64, 127, Word{0} - 14, Word{0} - 24,
                                      Word{0} - 126, Word{0} - 133, Word{0} - 149});
  switch (draws.below(10)) {
    case 0: return draws.one_of({0, one, infinity});
    case 1: return draws.one_of({1, unit, one - unit, one, infinity - 1}) + nudge;
    case 2: return infinity + draws.one_of({1, unit / 2, unit - 1, fraction});
    case 3: return draws.one_of({0, 0, unit, infinity - unit}) + fraction;
    case 4: return one + exponent * unit - draws.below(2) * gap + nudge;
    case 5: return one + (exponent - draws.below(2)) * unit + fraction;
    case 6:
    case 7: return one + draws.around_zero(12) * unit + fraction;
    default: return draws.bits();
  }
}

Word draw_lane(Type type, Draws& draws) {
  if (!ir::is_float(type)) return draw_integer(type, draws);
  const Word sign = draws.bits() & ir::sign_bit_of(type);
  return sign | ir::soft::magnitude(type, draw_magnitude(type, draws));
}

// Sometimes the same as the first operand, next to it or opposed to it; the third may also cancel
// the product of the others.
Word draw_related(Type type, std::size_t index, Word first, Word second, Draws& draws) {
  const Word sign = ir::sign_bit_of(type);
  switch (draws.below(16)) {
    case 0: return first;
    case 1: return first + draws.around_zero(2);
    case 2: return ir::is_float(type) ? first ^ sign : 0 - first;
    case 3:
      if (index != 2 || !ir::is_float(type)) break;
      return ir::soft::mul(type, ir::Rounding::nearest_even, first, second) ^ sign;
    default: break;
  }
  return draw_lane(type, draws);
}

Operands draw_operands(const std::array<ptx::Format, 4>& formats, Draws draws) {
  Operands operands{};
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Type type = formats[index].type;
    const Word mask = ir::mask_of(type);
    operands[index] = draws.bits() & ~ir::mask_of(formats[index].container());
    for (unsigned lane = 0; lane < formats[index].lanes; ++lane) {
      const unsigned shift = 16 * lane;
      const Word value = index == 0 ? draw_lane(type, draws)
                                    : draw_related(type, index, operands[0] >> shift & mask,
                                                   operands[1] >> shift & mask, draws);
      operands[index] |= (value & mask) << shift;
    }
  }
  return operands;
}

}  // namespace

Operands operands_of_row(const std::array<ptx::Format, 4>& formats, std::uint32_t row) {
  Operands operands = draw_operands(formats, Draws(mix(1, row)));
  const std::uint32_t block = row / rows_per_block;
  if (row >= first_counting_row && ir::width_of(formats[0].type) == 16) {
    operands[0] = (operands[0] & ~Word{0xffff}) | (row & 0xffff);
  } else if (block % 8 == 7 && mix(2, row) % rows_per_block != 0) {
    // Votes and matches need blocks in which all, or nearly all, threads have the same value.
    operands[0] = draw_operands(formats, Draws(mix(3, block)))[0];
  }
  return operands;
}

}  // namespace atomcheck::agreement
