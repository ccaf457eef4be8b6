// The rules for slices apply only to shifts and masks at the edges of bytes, which random operands
// seldom make.
#include "symbolic/slices.h"

#include <gtest/gtest.h>

#include <random>

#include "symbolic/rewriting.h"
#include "symbolic/sampling.h"

namespace atomcheck::symbolic {
namespace {

using P = Primitive;

struct Known {
  Term term;
  Bits value;
};

class Expressions {
 public:
  explicit Expressions(std::mt19937_64& random) : random_(random) {
    for (const unsigned width : {8, 16, 16, 32, 64}) {
      known_.push_back({terms_.variable(width), sample_bits(random, width)});
      valuation.set(known_.back().term, known_.back().value);
    }
  }

  Known grow() {
    const Type type = one_of({Type::u16, Type::u32, Type::s32, Type::u64, Type::s64});
    const P primitive = one_of({P::bit_or, P::bit_or, P::bit_or, P::bit_and, P::bit_and, P::bit_xor,
                                P::shift_left, P::shift_left, P::shift_right, P::add, P::sub,
                                P::mul, P::min, P::equal, P::select, P::permute, P::convert});
    ir::Compute form{primitive, primitive == P::permute ? Type::u32 : type};
    if (primitive == P::convert) form = {primitive, one_of({Type::s8, Type::s16, Type::u32}), type};
    const Known a = earlier();
    const Known b = second_operand(primitive);
    const Known c = primitive == P::permute ? constant(random_() & 0x7777) : earlier();
    return known_.emplace_back(apply(form, a.term, b.term, c.term),
                               ir::evaluate(form, a.value, b.value, c.value));
  }

  Valuation valuation;

 private:
  template <typename Choice>
  Choice one_of(std::initializer_list<Choice> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  Known constant(Bits value) { return {terms_.constant(value), value}; }
  Known earlier() {
    return known_[known_.size() - 1 - random_() % (random_() % 2 == 0 ? 3 : known_.size())];
  }

  Known second_operand(P primitive) {
    const Bits place = 8 * one_of<Bits>({0, 1, 2, 2, 3, 4, 6});
    if (primitive == P::shift_left || primitive == P::shift_right) return constant(place);
    if (random_() % 2 == 0 && primitive != P::bit_and) return earlier();
    const Bits mask = one_of<Bits>({0xff, 0xffff, 0xffff, 0xffff'ffff, 0x8000, 0x8000'8000})
                      << place;
    return constant(random_() % 4 == 0 ? ~mask : mask);
  }

  std::mt19937_64& random_;
  Terms terms_;
  std::vector<Known> known_;
};

TEST(Slices, SimplifyingKeepsEveryValueWithinItsPossibleOnes) {
  std::mt19937_64 random(1);
  for (unsigned round = 0; round < 20'000; ++round) {
    Expressions expressions(random);
    for (unsigned step = 0; step < 20; ++step) {
      const auto [term, value] = expressions.grow();
      ASSERT_EQ(expressions.valuation.evaluate(term), value) << round << ", step " << step;
      ASSERT_EQ(value & ~term->ones, 0U) << round << ", step " << step;
    }
  }
}

TEST(Slices, ACellComesOutOfItsWordAsItself) {
  Terms terms;
  const Term word = terms.variable(32);
  const Term cell = terms.variable(8);
  const Term replaced = (word & 0xff00'ffff) | cell << 16;
  EXPECT_EQ(bits_at(replaced, 16, 8), cell);
  EXPECT_EQ(bits_at(replaced, 24, 8), word >> 24);
}

TEST(Slices, TheHalvesOfAProductJoinUpAgain) {
  Terms terms;
  const Term joined_factor = terms.variable(32) | terms.variable(32) << 32;
  const Term product = apply(P::mul, Type::u64, terms.variable(64), joined_factor);
  EXPECT_EQ(bits_at(product, 0, 32) | bits_at(product, 32, 32) << 32, product);
}

TEST(Slices, AMarkedValueStaysWholeAndCanBeReplaced) {
  Terms terms;
  const Term cell = marked(terms.variable(8) | terms.variable(8) << 8);
  const Term other = terms.variable(16);
  EXPECT_EQ(substituted(cell >> 8, {{cell, other}}), other >> 8);
}

}  // namespace
}  // namespace atomcheck::symbolic
