// The symbolic interpreter against the concrete one.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "support/parallel.h"
#include "symbolic/distance.h"
#include "symbolic/encoder.h"
#include "symbolic/floats.h"
#include "symbolic/focus.h"
#include "symbolic/lemmas.h"
#include "symbolic/memory.h"
#include "symbolic/sampling.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {
namespace {

using P = Primitive;
using Values = std::array<Bits, 3>;

constexpr std::array integer_types{Type::u8,  Type::s8,  Type::u16, Type::s16,
                                   Type::u32, Type::s32, Type::u64, Type::s64};
constexpr std::array float_types{Type::f16, Type::bf16, Type::f32, Type::f64};
constexpr std::array roundings{ir::Rounding::nearest_even, ir::Rounding::toward_zero,
                               ir::Rounding::down, ir::Rounding::up};

std::vector<ir::Compute> integer_forms(Type type) {
  std::vector<ir::Compute> forms;
  for (const Primitive primitive : {P::move,         P::select,     P::bit_and,
                                    P::bit_or,       P::bit_xor,    P::shift_left,
                                    P::shift_right,  P::count_ones, P::count_leading_zeros,
                                    P::reverse_bits, P::add,        P::sub,
                                    P::mul,          P::mul_high,   P::div,
                                    P::rem,          P::fma,        P::min,
                                    P::max,          P::equal,      P::less,
                                    P::less_equal}) {
    forms.push_back({primitive, type});
  }
  for (const Type to : integer_types) forms.push_back({P::convert, type, to});
  if (type == Type::u32) forms.push_back({P::permute, type});
  return forms;
}

std::vector<ir::Compute> float_forms(Type type) {
  std::vector<ir::Compute> forms;
  for (const Primitive primitive : {P::move, P::select, P::min, P::max, P::equal, P::less,
                                    P::less_equal, P::unordered, P::flush_subnormal}) {
    forms.push_back({primitive, type});
  }
  for (const ir::Rounding rounding : roundings) {
    for (const Primitive primitive :
         {P::add, P::sub, P::mul, P::div, P::fma, P::sqrt, P::round_to_integer}) {
      forms.push_back({primitive, type, type, rounding});
    }
    for (const Type to : float_types) forms.push_back({P::convert, type, to, rounding});
    for (const Type integer : integer_types) {
      forms.push_back({P::convert, type, integer, rounding});
      forms.push_back({P::convert, integer, type, rounding});
    }
  }
  return forms;
}

std::string describe_form(const ir::Compute& form, const Values& values) {
  return fmt::format("primitive {} from type {} to {}, rounding {}, on {:#x} {:#x} {:#x}",
                     static_cast<int>(form.primitive), static_cast<int>(form.type),
                     static_cast<int>(form.result_type), static_cast<int>(form.rounding), values[0],
                     values[1], values[2]);
}

// Has Z3 evaluate terms over three 64-bit variables.
class Bench {
 public:
  Term on_variables(const ir::Compute& form) const {
    return apply(form, variables[0], variables[1], variables[2]);
  }

  // Whether `expected` is the term's value by evaluation, and its only one by Z3.
  bool agrees(Term term, const Values& values, Bits expected) {
    z3::model model(context_);
    Valuation valuation;
    for (std::size_t index = 0; index < values.size(); ++index) {
      valuation.set(variables[index], values[index]);
      bind(model, variables[index], values[index]);
    }
    for (const Term part : subterms(term)) {
      if (detail_needed(part) == Detail::bits) continue;
      const Bits value = valuation.evaluate(part);
      if (defines(model, part, value ^ 1) || !defines(model, part, value)) return false;
    }
    return valuation.evaluate(term) == expected &&
           model.eval(encoder_.bits(term)).get_numeral_uint64() == expected;
  }

  Terms terms;
  std::array<Term, 3> variables{terms.variable(64), terms.variable(64), terms.variable(64)};

 private:
  void bind(z3::model& model, Term term, Bits value) {
    z3::func_decl name = encoder_.bits(term).decl();
    z3::expr numeral = context_.bv_val(value, term->width);
    model.add_const_interp(name, numeral);
  }

  bool defines(z3::model& model, Term term, Bits value) {
    bind(model, term, value);
    // A model remembers what it has evaluated, so each binding gets a copy.
    const z3::model copy(model, context_, z3::model::translate());
    return copy.eval(encoder_.definition(term)).is_true();
  }

  z3::context context_;
  Encoder encoder_{context_};
};

Values sample_values(std::mt19937_64& random, unsigned width) {
  Values values;
  for (Bits& value : values) {
    const Bits junk = random() % 4 == 0 ? random() & ~low_bits(width) : 0;
    value = sample_bits(random, width) | junk;
  }
  if (random() % 8 == 0) values[1] = values[0] ^ (random() % 2 << (width - 1));
  return values;
}

void expect_agreement(const std::vector<ir::Compute>& forms, unsigned samples) {
  Bench bench;
  std::mt19937_64 random(1);
  for (const ir::Compute& form : forms) {
    const Term term = bench.on_variables(form);
    for (unsigned sample = 0; sample < samples; ++sample) {
      const Values values = sample_values(random, ir::width_of(form.type));
      ASSERT_TRUE(bench.agrees(term, values, ir::evaluate(form, values[0], values[1], values[2])))
          << describe_form(form, values);
    }
  }
}

TEST(Primitives, AgreeOnIntegers) {
  for (const Type type : integer_types) expect_agreement(integer_forms(type), 40);
  expect_agreement({{P::bit_and, Type::pred}, {P::bit_or, Type::pred}, {P::bit_xor, Type::pred}},
                   40);
}

TEST(Primitives, AgreeOnFloats) {
  for (const Type type : float_types) expect_agreement(float_forms(type), 16);
}

TEST(Primitives, ADifferenceWouldShow) {
  Bench bench;
  for (const ir::Compute& form : {ir::Compute{P::add, Type::u8}, ir::Compute{P::add, Type::f16}}) {
    EXPECT_TRUE(bench.agrees(bench.on_variables(form), {1, 2, 0}, 3));
    EXPECT_FALSE(bench.agrees(bench.on_variables(form), {1, 2, 0}, 4));
  }
}

TEST(ExhaustivePrimitives, AgreeOnEveryPairOfBytes) {
  std::vector<ir::Compute> forms = integer_forms(Type::u8);
  for (const ir::Compute& form : integer_forms(Type::s8)) forms.push_back(form);
  parallel_for(forms.size(), available_cores(), [&](std::size_t index) {
    Bench bench;
    const ir::Compute& form = forms[index];
    const Term term = bench.on_variables(form);
    for (Bits pair = 0; pair < 0x10000; ++pair) {
      const Values values{pair & 0xff, pair >> 8, pair % 251};
      ASSERT_TRUE(bench.agrees(term, values, ir::evaluate(form, values[0], values[1], values[2])))
          << describe_form(form, values);
    }
  });
}

TEST(ExhaustivePrimitives, AgreeOnManyWiderValues) {
  parallel_for(integer_types.size() + float_types.size(), available_cores(), [](std::size_t index) {
    expect_agreement(index < float_types.size()
                         ? float_forms(float_types[index])
                         : integer_forms(integer_types[index - float_types.size()]),
                     1000);
  });
}

// Z3 folds constants with other code than it makes circuits with. Pinning the operands between
// bounds leaves the work to the circuits.
TEST(Primitives, CircuitsAgreeToo) {
  std::mt19937_64 random(2);
  for (const ir::Compute& form : std::vector<ir::Compute>{{P::add, Type::f32},
                                                          {P::mul, Type::f32},
                                                          {P::div, Type::f16},
                                                          {P::convert, Type::f32, Type::f16},
                                                          {P::convert, Type::f32, Type::bf16},
                                                          {P::convert, Type::f64, Type::f32},
                                                          {P::convert, Type::f16, Type::f32},
                                                          {P::convert, Type::f16, Type::s16},
                                                          {P::convert, Type::u16, Type::f16}}) {
    Terms terms;
    const unsigned width = ir::width_of(form.type);
    const Term a = terms.variable(width);
    const Term b = terms.variable(width);
    const Term result = apply(form, a, b, b);
    Term differs = terms.constant(0);
    for (unsigned sample = 0; sample < 40; ++sample) {
      const Bits x = sample_bits(random, width);
      const Bits y = sample_bits(random, width);
      differs = differs | (equal(a, x) & equal(b, y) & !equal(result, ir::evaluate(form, x, y, y)));
    }
    EXPECT_EQ(Solver(terms.constant(1), 100'000'000).solve(differs).answer, Answer::never)
        << describe_form(form, {});
  }
}

// Nests primitives over shared operands and constants, which is where the rewriting rules apply.
TEST(Primitives, SimplifyingKeepsEveryValue) {
  std::mt19937_64 random(3);
  std::vector<ir::Compute> forms{
      {P::bit_and, Type::pred}, {P::bit_or, Type::pred}, {P::bit_xor, Type::pred}};
  for (const Type type : integer_types) {
    for (const ir::Compute& form : integer_forms(type)) forms.push_back(form);
  }
  Bench bench;
  for (unsigned round = 0; round < 1500; ++round) {
    const Values values = sample_values(random, 8U << random() % 4);
    std::vector<std::pair<Term, Bits>> known{{bench.variables[0], values[0]},
                                             {bench.variables[1], values[1]}};
    for (const Bits constant : {Bits{0}, Bits{1}, sample_bits(random, 8U << random() % 4)}) {
      known.emplace_back(bench.terms.constant(constant), constant);
    }
    for (unsigned step = 0; step < 12; ++step) {
      const ir::Compute& form = forms[random() % (random() % 3 == 0 ? 3 : forms.size())];
      const auto pick = [&] { return known[random() % known.size()]; };
      const auto [a, b, c] = std::array{known.back(), pick(), pick()};
      known.emplace_back(apply(form, a.first, b.first, c.first),
                         ir::evaluate(form, a.second, b.second, c.second));
      Valuation valuation;
      valuation.set(bench.variables[0], values[0]);
      valuation.set(bench.variables[1], values[1]);
      ASSERT_EQ(valuation.evaluate(known.back().first), known.back().second)
          << describe_form(form, {a.second, b.second, c.second});
    }
    ASSERT_TRUE(bench.agrees(known.back().first, values, known.back().second)) << round;
  }
}

TEST(Primitives, ComparingRanksNeedsNoAdder) {
  Terms terms;
  const Term a = terms.variable(8);
  const Term b = terms.variable(8);
  for (const Primitive order : {P::less, P::less_equal}) {
    const auto rank = [&](Term value) {
      return apply(P::add, Type::u8, value, terms.constant(77));
    };
    const Term floored = select(equal(b, 5), terms.constant(9), rank(b));
    const Term compared = apply(order, Type::u8, rank(a), floored);
    const Term reversed = apply(order, Type::u8, floored, rank(a));
    EXPECT_EQ(std::ranges::count(subterms(compared | reversed), rank(b)), 0);
    Valuation valuation;
    for (Bits pair = 0; pair < 1 << 16; ++pair) {
      valuation.set(a, pair);
      valuation.set(b, pair >> 8);
      const Bits left = pair + 77;
      const Bits right = pair >> 8 == 5 ? 9 : (pair >> 8) + 77;
      ASSERT_EQ(valuation.evaluate(compared), ir::evaluate({order, Type::u8}, left, right, 0));
      ASSERT_EQ(valuation.evaluate(reversed), ir::evaluate({order, Type::u8}, right, left, 0));
    }
  }
}

TEST(Distance, IsTheDifference) {
  std::mt19937_64 random(6);
  constexpr std::array primitives{P::add, P::add, P::sub, P::mul, P::shift_left, P::bit_and};
  for (unsigned round = 0; round < 5000; ++round) {
    Terms terms;
    Valuation valuation;
    std::vector<Term> known{terms.variable(64), terms.variable(31), terms.variable(12)};
    for (const Term variable : known) valuation.set(variable, sample_bits(random, variable->width));
    for (unsigned step = 0; step < 8; ++step) {
      const Term other =
          random() % 2 == 0 ? known[random() % known.size()] : terms.constant(random() % 16 - 8);
      known.push_back(apply(primitives[random() % primitives.size()],
                            integer_types[random() % integer_types.size()],
                            known[random() % known.size()], other));
    }
    const Term from = known[random() % known.size()];
    for (const unsigned width : {32, 64}) {
      ASSERT_EQ(valuation.evaluate(distance(from, known.back(), width)),
                valuation.evaluate(known.back() - from) & low_bits(width));
    }
  }
}

TEST(Distance, CancelsTheBaseAndTheIndex) {
  Terms terms;
  const Term base = terms.variable(64);
  const Term index = terms.variable(31);
  const Term scaled = apply(P::mul, Type::s64, index, terms.constant(4));
  EXPECT_TRUE(distance(base + (index << 2), scaled + 8 + base, 64)->is(8));
}

TEST(Focus, OnlyEverWeakensAGoal) {
  std::mt19937_64 random(7);
  Bits still_false = 0;
  for (unsigned round = 0; round < 3000; ++round) {
    Terms terms;
    Valuation valuation;
    std::vector<Term> known;
    for (unsigned count = 0; count < 3; ++count) {
      known.push_back(terms.variable(1));
      valuation.set(known.back(), random());
    }
    Focus focus({known[0], known[1]});
    for (unsigned step = 0; step < 6; ++step) {
      const Term a = known[random() % known.size()];
      const Term b = known[random() % known.size()];
      known.push_back(std::array{a & b, a | b, !a, a ^ b}[random() % 4]);
    }
    const Bits weakened = valuation.evaluate(focus.on(known.back(), {}));
    ASSERT_GE(weakened, valuation.evaluate(known.back()));
    still_false += 1 - weakened;
  }
  EXPECT_GT(still_false, 300U);
}

TEST(Focus, MakesOneGoalOfTwoThatDifferInAName) {
  Terms terms;
  const auto [kept, first, second] =
      std::array{terms.variable(8), terms.variable(8), terms.variable(8)};
  Focus focus({kept});
  const Term later = (!equal(first, second)) & at_most(second, kept);
  EXPECT_EQ(focus.on(at_most(first, kept), {first}), focus.on(later, {second}));
  EXPECT_FALSE(focus.on(later, {first, second})->is_constant());
}

TEST(Primitives, AtomicsAgree) {
  std::vector<ir::Atomic> atomics{{ir::AtomicOp::add, Type::f16, 2},
                                  {ir::AtomicOp::max, Type::bf16, 2},
                                  {ir::AtomicOp::increment, Type::u32},
                                  {ir::AtomicOp::decrement, Type::u32}};
  for (const Type type : float_types) atomics.push_back({ir::AtomicOp::add, type});
  for (const Type type : {Type::u16, Type::u32, Type::s32, Type::u64, Type::s64}) {
    for (int op = 0; op < static_cast<int>(ir::AtomicOp::increment); ++op) {
      atomics.push_back({static_cast<ir::AtomicOp>(op), type});
    }
  }
  Terms terms;
  std::mt19937_64 random(4);
  for (const ir::Atomic& atomic : atomics) {
    for (unsigned sample = 0; sample < 400; ++sample) {
      const auto [old, expected, value] = sample_values(random, 8 * ir::size_of(atomic));
      const bool shared = sample % 2 == 0;
      const Term stored =
          updated(atomic, shared ? Space::shared : Space::global, terms.constant(old),
                  terms.constant(value), terms.constant(expected));
      ASSERT_EQ(stored->value, ir::evaluate(atomic, shared ? ir::Space::shared : ir::Space::global,
                                            old, value, expected));
    }
  }
}

}  // namespace
}  // namespace atomcheck::symbolic
