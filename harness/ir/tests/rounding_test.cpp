// Holds every rounding primitive to MPFR, in each float type and rounding mode.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <random>

#define MPFR_USE_INTMAX_T
#include <mpfr.h>

#include "ir/evaluate.h"

namespace atomcheck::ir {
namespace {

struct Layout {
  Type type;
  int fraction_bits;
  int bias;
};

constexpr Layout layouts[] = {
    {Type::f16, 10, 15}, {Type::bf16, 7, 127}, {Type::f32, 23, 127}, {Type::f64, 52, 1023}};

struct Mode {
  Rounding ours;
  mpfr_rnd_t theirs;
};

constexpr Mode modes[] = {{Rounding::nearest_even, MPFR_RNDN},
                          {Rounding::toward_zero, MPFR_RNDZ},
                          {Rounding::down, MPFR_RNDD},
                          {Rounding::up, MPFR_RNDU}};

constexpr int draws = 8000;

// A double holds every value of every type.
double decode(const Layout& layout, std::uint64_t bits) {
  const std::uint64_t unit = std::uint64_t{1} << layout.fraction_bits;
  const auto exponent = static_cast<int>((bits & (sign_bit_of(layout.type) - 1)) / unit);
  const auto significand = static_cast<double>(bits % unit + (exponent == 0 ? 0 : unit));
  double size = std::ldexp(significand, std::max(exponent, 1) - layout.bias - layout.fraction_bits);
  if (exponent == 2 * layout.bias + 1) size = bits % unit == 0 ? INFINITY : NAN;
  return (bits & sign_bit_of(layout.type)) != 0 ? -size : size;
}

class Real {
 public:
  explicit Real(double value, mpfr_prec_t precision = 64) {
    mpfr_init2(number_, precision);
    mpfr_set_d(number_, value, MPFR_RNDN);
  }
  ~Real() { mpfr_clear(number_); }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;

  mpfr_ptr get() { return number_; }

 private:
  mpfr_t number_;
};

// The result of an MPFR operation, rounded once into the layout's precision and range.
double rounded(const Layout& layout, mpfr_rnd_t mode,
               const std::function<int(mpfr_ptr)>& operation) {
  Real result(0, layout.fraction_bits + 1);
  const int direction = operation(result.get());
  const mpfr_exp_t lowest = mpfr_get_emin();
  const mpfr_exp_t highest = mpfr_get_emax();
  mpfr_set_emin(2 - layout.bias - layout.fraction_bits);
  mpfr_set_emax(layout.bias + 1);
  mpfr_subnormalize(result.get(), mpfr_check_range(result.get(), direction, mode), mode);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  return mpfr_get_d(result.get(), MPFR_RNDN);
}

class Rounded : public testing::TestWithParam<std::tuple<Layout, Mode>> {
 protected:
  // Few set bits and close exponents make ties and cancellation common.
  std::uint64_t draw() {
    const int top = 2 * layout.bias + 1;
    const int near = static_cast<int>(random() % 14);
    const int exponents[] = {0,
                             top,
                             near,
                             top - near,
                             layout.bias + near,
                             layout.bias - near,
                             static_cast<int>(random() % top)};
    const auto exponent = static_cast<std::uint64_t>(exponents[random() % std::size(exponents)]);
    const std::uint64_t fraction = draw_bits() >> (64 - layout.fraction_bits);
    return (random() & sign_bit_of(layout.type)) | exponent << layout.fraction_bits | fraction;
  }

  std::uint64_t draw_bits() {
    const std::uint64_t dense = random();
    const std::uint64_t choices[] = {0, ~std::uint64_t{0}, dense, dense & random() & random(),
                                     dense << random() % 64};
    return choices[random() % std::size(choices)];
  }

  void expect_agreement(const Compute& compute, std::uint64_t a, std::uint64_t b, std::uint64_t c,
                        const std::function<int(mpfr_ptr)>& operation) const {
    const Layout& result =
        compute.primitive == Primitive::convert ? layout_of(compute.result_type) : layout;
    const double actual = decode(result, evaluate(compute, a, b, c));
    const double expected = rounded(result, mode.theirs, operation);
    const bool same = actual == expected && std::signbit(actual) == std::signbit(expected);
    ASSERT_TRUE(same || (std::isnan(actual) && std::isnan(expected)))
        << "primitive " << static_cast<int>(compute.primitive) << std::hex << " on " << a << ", "
        << b << ", " << c << std::hexfloat << " gave " << actual << ", not " << expected;
  }

  static const Layout& layout_of(Type type) {
    return layouts[static_cast<int>(type) - static_cast<int>(Type::f16)];
  }

  const Layout layout = std::get<0>(GetParam());
  const Mode mode = std::get<1>(GetParam());
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed)
};

TEST_P(Rounded, Arithmetic) {
  for (int round = 0; round < draws && !HasFailure(); ++round) {
    const std::uint64_t a = draw();
    const std::uint64_t b = draw();
    const std::uint64_t minus_product =
        evaluate(Compute{Primitive::mul, layout.type}, a, b, 0) ^ sign_bit_of(layout.type);
    const std::uint64_t c = round % 4 == 0 ? minus_product : draw();
    Real x(decode(layout, a));
    Real y(decode(layout, b));
    Real z(decode(layout, c));
    const auto check = [&](Primitive primitive, auto function, auto... operands) {
      expect_agreement({primitive, layout.type, layout.type, mode.ours}, a, b, c,
                       [&](mpfr_ptr result) { return function(result, operands..., mode.theirs); });
    };
    check(Primitive::add, mpfr_add, x.get(), y.get());
    check(Primitive::sub, mpfr_sub, x.get(), y.get());
    check(Primitive::mul, mpfr_mul, x.get(), y.get());
    check(Primitive::div, mpfr_div, x.get(), y.get());
    check(Primitive::fma, mpfr_fma, x.get(), y.get(), z.get());
    check(Primitive::sqrt, mpfr_sqrt, x.get());
    check(Primitive::round_to_integer, mpfr_rint, x.get());
  }
}

TEST_P(Rounded, Conversions) {
  for (int round = 0; round < draws && !HasFailure(); ++round) {
    const std::uint64_t a = draw();
    const double value = decode(layout, a);
    for (const Layout& to : layouts) {
      expect_agreement({Primitive::convert, layout.type, to.type, mode.ours}, a, 0, 0,
                       [&](mpfr_ptr result) { return mpfr_set_d(result, value, mode.theirs); });
    }
    const std::uint64_t bits = draw_bits();
    const std::int64_t whole = static_cast<std::int64_t>(bits) >> random() % 64;
    expect_agreement({Primitive::convert, Type::s64, layout.type, mode.ours}, whole, 0, 0,
                     [&](mpfr_ptr result) { return mpfr_set_sj(result, whole, mode.theirs); });
    expect_agreement({Primitive::convert, Type::u64, layout.type, mode.ours}, whole, 0, 0,
                     [&](mpfr_ptr result) { return mpfr_set_uj(result, whole, mode.theirs); });
    if (std::isnan(value)) continue;
    EXPECT_EQ(evaluate({Primitive::convert, layout.type, Type::s64, mode.ours}, a, 0, 0),
              static_cast<std::uint64_t>(mpfr_get_sj(Real(value).get(), mode.theirs)));
    EXPECT_EQ(evaluate({Primitive::convert, layout.type, Type::u64, mode.ours}, a, 0, 0),
              mpfr_get_uj(Real(value).get(), mode.theirs));
  }
}

INSTANTIATE_TEST_SUITE_P(AgainstMpfr, Rounded,
                         testing::Combine(testing::ValuesIn(layouts), testing::ValuesIn(modes)));

}  // namespace
}  // namespace atomcheck::ir
