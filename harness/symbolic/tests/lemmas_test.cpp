// What the prover takes on trust, against the oracle: its lemmas, and its idea of a right result.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

#include "model/names.h"
#include "oracle/oracle.h"
#include "support/parallel.h"
#include "symbolic/floats.h"
#include "symbolic/formula.h"
#include "symbolic/lemmas.h"
#include "symbolic/sampling.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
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

// Holds the instruction and each of its restatements to the oracle, for a row of operands at a
// time. What depends on the operand alone is computed once, and on the old value alone once a row.
class HalfCheck {
 public:
  HalfCheck(const HalfLemma& lemma, const std::vector<Bits>& operands) : lemma_(lemma) {
    ways_ = restatements(instruction());
    ways_.push_back(instruction());
    rows_[operand_] = operands;
  }

  bool is_restated() const { return ways_.size() > 1; }

  // For how many of the operands every way gives what the oracle does for `op`.
  std::size_t count_holding(Bits old, Op op) {
    for (const Term way : ways_) {
      for (const Term part : subterms(way)) {
        const std::vector<Term> inside = subterms(part);
        if (std::ranges::count(inside, old_) != 0) rows_.erase(part);
      }
    }
    rows_[old_] = {old};
    std::vector<const Row*> results;
    results.reserve(ways_.size());
    for (const Term way : ways_) results.push_back(&row_of(way));

    const Format format = lemma_.format;
    const Row& operands = rows_[operand_];
    std::size_t count = 0;
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const Bits right = oracle::apply(format, op, old, operands[index]);
      const auto agrees = [&](const Row* row) {
        return (*row)[index] == right || (is_nan(format, (*row)[index]) && is_nan(format, right));
      };
      count += std::ranges::all_of(results, agrees) ? 1 : 0;
    }
    return count;
  }

 private:
  using Row = std::vector<Bits>;  // a value for each operand, or one for all

  const Row& row_of(Term term) {
    if (rows_.contains(term)) return rows_[term];
    if (term->is_constant()) return rows_[term] = {term->value};
    const Row& a = row_of(term->operands[0]);
    const Row& b = row_of(term->operands[1]);
    const Row& c = row_of(term->operands[2]);
    Row row(std::max({a.size(), b.size(), c.size()}));
    for (std::size_t index = 0; index < row.size(); ++index) {
      const auto at = [&](const Row& from) { return from[from.size() == 1 ? 0 : index]; };
      row[index] = ir::evaluate(term->operation, at(a), at(b), at(c));
    }
    return rows_[term] = std::move(row);
  }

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
  std::vector<Term> ways_;
  std::map<Term, Row> rows_;
};

class HalfLemmas : public testing::TestWithParam<HalfLemma> {};
class ExhaustiveHalfLemmas : public HalfLemmas {};

TEST_P(HalfLemmas, HoldOnASample) {
  std::mt19937_64 random(1);
  std::vector<Bits> operands(4'000);
  std::ranges::generate(operands, [&] { return sample_bits(random, 16); });
  HalfCheck check(GetParam(), operands);
  ASSERT_TRUE(check.is_restated());
  EXPECT_LT(check.count_holding(0x4200, Op::exch), operands.size());
  for (unsigned sample = 0; sample < 250; ++sample) {
    const Bits old = sample_bits(random, 16);
    ASSERT_EQ(check.count_holding(old, GetParam().op), operands.size()) << old;
  }
}

TEST_P(ExhaustiveHalfLemmas, HoldOnAllPairs) {
  const HalfLemma lemma = GetParam();
  std::vector<Bits> operands(0x10000);
  std::iota(operands.begin(), operands.end(), 0);
  std::atomic<std::uint64_t> holding = 0;
  parallel_for(0x100, available_cores(), [&](Bits high) {
    HalfCheck check(lemma, operands);
    for (Bits low = 0; low < 0x100; ++low)
      holding += check.count_holding(high << 8 | low, lemma.op);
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
  Claim claim = make_claim(terms, {}, {Space::global, {format, op}});
  Solver solver(claim.layout, 1'000'000);
  ASSERT_EQ(add_step(claim, solver), "");
  const Caller& caller = claim.callers[0];
  const Term old = terms.variable(width_of(format));
  const Term stored = terms.variable(width_of(format));
  Term allowed = terms.constant(1);
  for (unsigned cell = 0; cell < cells_in_target(claim); ++cell) {
    allowed = allowed & may_store(claim, {.nan = nan}, arguments_of(claim, caller, cell),
                                  cell_of(claim, old, cell), cell_of(claim, stored, cell));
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
    unsigned position = 0;
    for (const Term part : variables_in({caller.operand.low})) {
      valuation.set(part, operand >> position & low_bits(part->width));
      position += part->width;
    }
    if (op == Op::cas) valuation.set(caller.expected.low, expected);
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
      if (!has_meaning(format, op) || !has_lane_arithmetic({format, op})) continue;
      if (bytes_of(format) > sizeof(Bits) || facts(format).may_saturate) continue;
      SCOPED_TRACE(fmt::format("{} {}", name_of(format), name_of(op)));
      for (const NanRule nan : every<NanRule>()) expect_oracle_is_the_claim(format, op, nan);
    }
  }
}

}  // namespace
}  // namespace atomcheck::symbolic
