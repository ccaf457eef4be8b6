#include "oracle/cell.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "oracle/oracle.h"

namespace atomcheck::oracle {
namespace {

constexpr CellBits top_bit = CellBits{1} << 127;

// The op table's math on 128-bit integers, and on any 16 bytes for ops that only move them.
struct WideMath {
  bool is_signed;

  static CellBits add(CellBits a, CellBits b) { return a + b; }
  static CellBits sub(CellBits a, CellBits b) { return a - b; }
  static CellBits mul(CellBits a, CellBits b) { return a * b; }
  CellBits div(CellBits a, CellBits b) const {
    if (b == 0) return a;
    const CellBits quotient = size_of(a) / size_of(b);
    return is_negative(a) == is_negative(b) ? quotient : 0 - quotient;
  }
  CellBits min(CellBits a, CellBits b) const { return rank_of(a) < rank_of(b) ? a : b; }
  CellBits max(CellBits a, CellBits b) const { return rank_of(a) < rank_of(b) ? b : a; }
  static CellBits bit_and(CellBits a, CellBits b) { return a & b; }
  static CellBits bit_or(CellBits a, CellBits b) { return a | b; }
  static CellBits bit_xor(CellBits a, CellBits b) { return a ^ b; }
  static CellBits number(int value) { return static_cast<CellBits>(value); }
  static bool equal(CellBits a, CellBits b) { return a == b; }
  static bool less(CellBits a, CellBits b) { return a < b; }
  static CellBits select(bool condition, CellBits a, CellBits b) { return condition ? a : b; }

  bool is_negative(CellBits value) const { return is_signed && value >= top_bit; }
  CellBits size_of(CellBits value) const { return is_negative(value) ? 0 - value : value; }
  CellBits rank_of(CellBits value) const { return is_signed ? value ^ top_bit : value; }
};

// The ways to round ab + cd. The host's arithmetic is IEEE's, and is compiled without contraction.
template <typename Real, typename Word>
std::vector<Bits> sums_of_products(std::array<Bits, 4> factors) {
  const auto real = [&](int index) {
    return std::bit_cast<Real>(static_cast<Word>(factors[index]));
  };
  const Real a = real(0);
  const Real b = real(1);
  const Real c = real(2);
  const Real d = real(3);
  const auto in_doubles = static_cast<Real>(double{a} * b + double{c} * d);
  std::vector<Bits> sums;
  for (const Real sum : {a * b + c * d, std::fma(a, b, c * d), std::fma(c, d, a * b), in_doubles}) {
    const Bits bits = std::bit_cast<Word>(sum);
    if (std::ranges::count(sums, bits) == 0) sums.push_back(bits);
  }
  return sums;
}

// Two such values have a product, and a difference of products, that is zero or normal.
bool is_mid_range(Format lane, Bits value) {
  const int field = static_cast<int>(magnitude(lane, value) >> facts(lane).fraction_bits);
  const int reach = exponent_bias(lane) / 2 - static_cast<int>(facts(lane).fraction_bits) - 2;
  return is_zero(lane, value) || std::abs(field - exponent_bias(lane)) <= reach;
}

}  // namespace

std::vector<CellBits> complex_products(Format format, CellBits left, CellBits right) {
  const Format lane = lane_format(format);
  const Bits a = lane_of(format, left, 0);
  const Bits b = lane_of(format, left, 1);
  const Bits c = lane_of(format, right, 0);
  const Bits d = lane_of(format, right, 1);
  const auto sums = lane == Format::f32 ? sums_of_products<float, std::uint32_t>
                                        : sums_of_products<double, std::uint64_t>;
  const std::vector<Bits> imaginary_parts = sums({a, d, b, c});
  std::vector<CellBits> products;
  for (const Bits real : sums({a, c, b ^ sign_bit(lane), d})) {
    for (const Bits imaginary : imaginary_parts) {
      products.push_back(CellBits{imaginary} << width_of(lane) | real);
    }
  }
  return products;
}

CellBits apply(const Semantics& semantics, CellBits old, CellBits operand, CellBits expected,
               NanRule nan) {
  const Format format = semantics.format;
  const Op op = semantics.op;
  if (op == Op::complex_mul) return complex_products(format, old, operand).front();
  if (op == Op::reference) {
    if (!semantics.reference) throw std::logic_error("the reference is not compiled yet");
    return semantics.reference->step(old, operand);
  }
  if (bytes_of(format) <= sizeof(Bits)) {
    return apply(format, op, static_cast<Bits>(old), static_cast<Bits>(operand),
                 static_cast<Bits>(expected), nan);
  }
  if (is_wide_integer(format) || moves_bits(op)) {
    return step_of<WideMath, CellBits>(op)({facts(format).is_signed}, old, operand, expected);
  }
  return Fields(format).filled([&](const Field& lane) {
    return apply(lane.format, op, lane.in(old), lane.in(operand), 0, nan);
  });
}

bool is_total(const Semantics& semantics) {
  return semantics.op != Op::complex_mul && (semantics.op != Op::div || is_float(semantics.format));
}

bool is_defined(const Semantics& semantics, CellBits old, CellBits operand) {
  const Format format = semantics.format;
  if (is_total(semantics)) return true;
  if (semantics.op == Op::complex_mul) {
    return std::ranges::all_of(Fields(format), [&](const Field& part) {
      return is_mid_range(part.format, part.in(old)) && is_mid_range(part.format, part.in(operand));
    });
  }
  if (!is_wide_integer(format)) {
    return is_defined(format, semantics.op, static_cast<Bits>(old), static_cast<Bits>(operand));
  }
  const bool overflows = facts(format).is_signed && old == top_bit && operand == ~CellBits{0};
  return operand != 0 && !overflows;
}

CellBits operand_of(Identity identity, const Semantics& semantics) {
  const bool is_one_number =
      identity == Identity::real_one ||
      (is_wide_integer(semantics.format) && semantics.fields.empty() && semantics.operand.empty());
  return operand_fields(semantics).filled([&](const Field& field) -> Bits {
    const Format lane = field.format;
    switch (identity) {
      case Identity::negative_zero: return is_float(lane) ? sign_bit(lane) : 0;
      case Identity::one:
      case Identity::real_one: return is_one_number && field.offset > 0 ? 0 : from_scaled(lane, 1);
      case Identity::all_ones: return lane == Format::boolean ? 1 : mask_of(lane);
      case Identity::zero:
      case Identity::none: break;
    }
    return 0;
  });
}

}  // namespace atomcheck::oracle
