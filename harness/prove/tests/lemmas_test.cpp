// What the prover takes on trust, against the oracle: its lemmas, and its idea of a right result.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>

#include "model/names.h"
#include "oracle/oracle.h"
#include "prove/claim.h"
#include "prove/floats.h"
#include "prove/lemmas.h"
#include "prove/sampling.h"
#include "support/parallel.h"

namespace atomcheck::prove {
namespace {

// A 16-bit op, written as its own instruction or as an fma with a constant.
struct HalfLemma {
  Format format;
  Op op;
  bool as_fma;
};

std::vector<HalfLemma> half_lemmas() {
  std::vector<HalfLemma> lemmas;
  for (const Format format : {Format::f16, Format::bf16}) {
    for (const Op op : {Op::add, Op::sub, Op::mul, Op::div}) {
      lemmas.push_back({format, op, false});
      if (op != Op::div) lemmas.push_back({format, op, true});
    }
  }
  return lemmas;
}

std::string name_of_lemma(const testing::TestParamInfo<HalfLemma>& info) {
  const auto& [format, op, as_fma] = info.param;
  return fmt::format("{}_{}{}", name_of(format), name_of(op), as_fma ? "_as_fma" : "");
}

// Holds the instruction and each of its restatements to the oracle.
class HalfCheck {
 public:
  explicit HalfCheck(const HalfLemma& lemma) : lemma_(lemma) {
    const Term term = instruction();
    ways_.push_back(subterms(term));
    for (const Term way : restatements(term)) ways_.push_back(subterms(way));
  }

  bool is_restated() const { return ways_.size() > 1; }

  bool holds(Bits old, Bits operand, Op op) {
    const Format format = lemma_.format;
    const Bits right = oracle::apply(format, op, old, operand);
    valuation_.set(old_, old);
    valuation_.set(operand_, operand);
    return std::all_of(ways_.begin(), ways_.end(), [&](const std::vector<Term>& way) {
      const Bits result = valuation_.evaluate(way);
      return result == right || (is_nan(format, result) && is_nan(format, right));
    });
  }

 private:
  Term instruction() {
    const Type type = lemma_.format == Format::f16 ? Type::f16 : Type::bf16;
    const ir::Compute fma{Primitive::fma, type};
    const Term one = terms_.constant(ir::soft::one(type));
    if (!lemma_.as_fma) {
      constexpr std::array by_op{Primitive::add, Primitive::sub, Primitive::mul, Primitive::div};
      return apply(by_op[static_cast<std::size_t>(lemma_.op)], type, old_, operand_);
    }
    if (lemma_.op == Op::add) return apply(fma, old_, one, operand_);
    if (lemma_.op == Op::sub) return apply(fma, operand_, negated(type, one), old_);
    return apply(fma, old_, operand_, terms_.constant(ir::sign_bit_of(type)));
  }

  HalfLemma lemma_;
  Terms terms_;
  Term old_ = terms_.variable(16);
  Term operand_ = terms_.variable(16);
  std::vector<std::vector<Term>> ways_;
  Valuation valuation_;
};

class HalfLemmas : public testing::TestWithParam<HalfLemma> {};
class ExhaustiveHalfLemmas : public HalfLemmas {};

TEST_P(HalfLemmas, HoldOnASample) {
  HalfCheck check(GetParam());
  ASSERT_TRUE(check.is_restated());
  EXPECT_FALSE(check.holds(0x4200, 0x4500, Op::exch));
  std::mt19937_64 random(1);
  for (unsigned sample = 0; sample < 100'000; ++sample) {
    const Bits old = sample_bits(random, 16);
    const Bits operand = sample_bits(random, 16);
    ASSERT_TRUE(check.holds(old, operand, GetParam().op)) << old << ", " << operand;
  }
}

TEST_P(ExhaustiveHalfLemmas, HoldOnAllPairs) {
  const HalfLemma lemma = GetParam();
  std::atomic<std::uint64_t> holding = 0;
  parallel_for(0x10000, available_cores(), [&](Bits old) {
    HalfCheck check(lemma);
    std::uint64_t count = 0;
    for (Bits operand = 0; operand < 0x10000; ++operand) {
      count += check.holds(old, operand, lemma.op) ? 1 : 0;
    }
    holding += count;
  });
  EXPECT_EQ(holding, std::uint64_t{1} << 32);
}

INSTANTIATE_TEST_SUITE_P(Sampled, HalfLemmas, testing::ValuesIn(half_lemmas()), name_of_lemma);
INSTANTIATE_TEST_SUITE_P(Exhaustive, ExhaustiveHalfLemmas, testing::ValuesIn(half_lemmas()),
                         name_of_lemma);

// Checks the f32s whose high halves are multiples of `stride`, and those bf16s.
void expect_bf16_conversions_hold(Bits stride) {
  parallel_for(0x10000 / stride, available_cores(), [&](Bits step) {
    Terms terms;
    const Term value = terms.variable(32);
    const std::vector<Term> narrowing = subterms(lemmas_for(convert(Type::f32, Type::bf16, value)));
    const Term widening = lemmas_for(convert(Type::bf16, Type::f32, bits_at(value, 16, 16)));
    Valuation valuation;
    for (Bits low = 0; low < 0x10000; ++low) {
      valuation.set(value, step * stride << 16 | low);
      ASSERT_EQ(valuation.evaluate(narrowing), 1U) << step << ", " << low;
    }
    ASSERT_EQ(valuation.evaluate(widening), 1U) << step;
  });
}

TEST(Lemmas, HoldForBf16ConversionsOnASample) {
  expect_bf16_conversions_hold(0x7f8);
}

TEST(ExhaustiveLemmas, HoldForBf16ConversionsOfEveryValue) {
  expect_bf16_conversions_hold(1);
}

// Draws operands that often agree, in part or swapped: otherwise no premise would hold.
void expect_lemmas_hold(const std::vector<ir::Compute>& forms, unsigned width) {
  Terms terms;
  const std::array v{terms.variable(64), terms.variable(64), terms.variable(64),
                     terms.variable(64)};
  Term goal = terms.constant(0);
  for (const ir::Compute& form : forms) {
    const Term one = terms.constant(ir::is_float(form.type) ? ir::soft::one(form.type) : 1);
    goal = goal ^ apply(form, v[0], v[1], v[3]) ^ apply(form, v[2], v[3], v[1]);
    if (form.primitive != Primitive::fma) continue;
    goal = goal ^ apply(form, one, v[0], v[1]) ^ apply(form, v[0], negated(form.type, one), v[1]) ^
           apply(form, v[0], v[1], terms.constant(ir::sign_bit_of(form.type)));
  }
  const std::vector<Term> lemmas = subterms(lemmas_for(goal));
  ASSERT_FALSE(lemmas.back()->is_constant());

  std::mt19937_64 random(width);
  Valuation valuation;
  for (unsigned sample = 0; sample < 4000; ++sample) {
    const std::array pair{sample_bits(random, width), sample_bits(random, width)};
    const std::array extensions{Bits{0}, ~low_bits(width), random() & ~low_bits(width)};
    for (std::size_t index = 0; index < v.size(); ++index) {
      const Bits value = pair[index < 2 ? index : random() % 2];
      valuation.set(v[index], value | extensions[random() % 3]);
    }
    ASSERT_EQ(valuation.evaluate(lemmas), 1U) << pair[0] << ", " << pair[1];
  }
}

TEST(Lemmas, HoldForIntegersOfMixedTypes) {
  std::vector<ir::Compute> forms;
  for (const Type type :
       {Type::u8, Type::s8, Type::s16, Type::u32, Type::s32, Type::u64, Type::s64}) {
    for (const Primitive primitive : {Primitive::mul, Primitive::div, Primitive::rem}) {
      forms.push_back({primitive, type});
    }
  }
  for (const unsigned width : {8, 16, 32, 64}) expect_lemmas_hold(forms, width);
}

TEST(Lemmas, HoldForFloatsInEveryRoundingMode) {
  for (const Type type : {Type::f16, Type::bf16, Type::f32, Type::f64}) {
    std::vector<ir::Compute> forms;
    for (const auto rounding : {ir::Rounding::nearest_even, ir::Rounding::down}) {
      for (const Primitive primitive : {Primitive::add, Primitive::sub, Primitive::mul,
                                        Primitive::div, Primitive::fma, Primitive::sqrt}) {
        forms.push_back({primitive, type, type, rounding});
      }
      for (const Type other : {Type::bf16, Type::f32, Type::f64, Type::s32}) {
        forms.push_back({Primitive::convert, type, other, rounding});
        forms.push_back({Primitive::convert, other, type, rounding});
      }
    }
    expect_lemmas_hold(forms, ir::width_of(type));
  }
}

void expect_oracle_is_the_claim(Format format, Op op, NanRule nan) {
  Terms terms;
  const Claim claim = make_claim(terms, {}, Space::global, {format, op});
  const Term old = terms.variable(width_of(format));
  const Term stored = terms.variable(width_of(format));
  Term allowed = terms.constant(1);
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    allowed = allowed & may_store(claim, {.nan = nan}, cell, cell_of(claim, old, cell),
                                  cell_of(claim, stored, cell));
  }

  std::mt19937_64 random(5);
  const auto draw = [&] { return sample_bits(random, format == Format::boolean ? 1 : old->width); };
  Valuation valuation;
  for (unsigned sample = 0; sample < 500; ++sample) {
    const auto [before, operand, other] = std::array{draw(), draw(), draw()};
    if (!oracle::is_defined(format, op, before, operand)) continue;
    const Bits expected = sample % 2 == 0 ? before : other;
    const Bits right = oracle::apply(format, op, before, operand, expected, nan);
    valuation.set(old, before);
    valuation.set(claim.operand, operand);
    valuation.set(claim.expected, expected);
    valuation.set(stored, right);
    ASSERT_EQ(valuation.evaluate(allowed), 1U) << before << ", " << operand;
    valuation.set(stored, right ^ 2);
    const Format lane = lane_format(format);
    const bool both_nan = is_nan(lane, lane_of(format, right, 0)) &&
                          is_nan(lane, lane_of(format, right ^ 2, 0)) && !moves_bits(op);
    ASSERT_EQ(valuation.evaluate(allowed), Bits{both_nan}) << before << ", " << operand;
  }
}

TEST(Claim, AllowsWhatTheOracleGivesAndNothingElse) {
  for (const Format format : every<Format>()) {
    for (const Op op : every<Op>()) {
      if (!has_meaning(format, op)) continue;
      SCOPED_TRACE(fmt::format("{} {}", name_of(format), name_of(op)));
      for (const NanRule nan : every<NanRule>()) expect_oracle_is_the_claim(format, op, nan);
    }
  }
}

}  // namespace
}  // namespace atomcheck::prove
