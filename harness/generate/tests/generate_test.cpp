#include <gtest/gtest.h>
#include <rapidcheck/Gen.h>
#include <rapidcheck/Random.h>
#include <rapidcheck/shrinkable/Operations.h>

#include <algorithm>

#include "generate/candidates.h"
#include "generate/cases.h"
#include "generate/mutate.h"
#include "generate/operands.h"
#include "generate/recipe.h"
#include "model/names.h"
#include "support/error.h"
#include "support/hash.h"

namespace atomcheck::generate {
namespace {

std::vector<Case> sample(const Domain& domain, int solos, int each_contended) {
  std::vector<Case> inputs = special_solos(domain, 1);
  for (Case& race : special_races(domain, 2)) inputs.push_back(std::move(race));
  for (int seed = 0; seed < solos; ++seed) inputs.push_back(draw(domain, Contention::alone, seed));
  for (const Contention contention : contended_classes(domain)) {
    for (int seed = 0; seed < each_contended; ++seed) {
      inputs.push_back(draw(domain, contention, mix(seed, static_cast<int>(contention))));
    }
  }
  return inputs;
}

std::vector<std::string_view> missed_classes(const Domain& domain,
                                             const std::vector<Case>& inputs) {
  std::array<bool, Classes::count> seen{};
  for (const Case& input : inputs) {
    const Classes classes = classify(domain.semantics, input);
    for (std::size_t index = 0; index < Classes::count; ++index) seen[index] |= classes.has(index);
  }
  std::vector<std::string_view> missed;
  for (std::size_t index = 0; index < Classes::count; ++index) {
    if (reachable(domain).has(index) && !seen[index]) missed.push_back(Classes::name(index));
  }
  return missed;
}

void expect_valid_and_complete(const Domain& domain) {
  SCOPED_TRACE(std::string(name_of(domain.semantics.format)) + " " +
               std::string(name_of(domain.semantics.op)) + " " +
               std::string(name_of(domain.space)));
  const std::vector<Case> inputs = sample(domain, 300, 8);
  for (const Case& input : inputs) {
    ASSERT_NO_THROW(validate(input, domain.semantics));
    ASSERT_TRUE(is_admissible(domain.semantics, input));
    ASSERT_TRUE(allows_many_blocks(domain) || input.blocks == 1);
    ASSERT_TRUE(domain.block_size == 0 || input.threads_per_block == domain.block_size);
  }
  EXPECT_EQ(missed_classes(domain, inputs), std::vector<std::string_view>());
}

TEST(Generators, ReachEveryClassForEveryFormatAndOp) {
  int turn = 0;
  for (const Format format : every<Format>()) {
    for (const Op op : every<Op>()) {
      if (!has_meaning(format, op) || op == Op::reference) continue;
      ++turn;
      expect_valid_and_complete({.semantics = {format, op},
                                 .space = turn % 2 == 0 ? Space::global : Space::shared,
                                 .lock_step = turn % 3 == 0,
                                 .has_witness = turn % 5 < 3});
    }
  }
}

TEST(Generators, RespectScopesCollectivesBlockSizesAndFiniteValues) {
  for (const Space space : every<Space>()) {
    for (const Collective collective : every<Collective>()) {
      for (const std::uint32_t block_size : {0U, 96U}) {
        expect_valid_and_complete({.semantics = {.format = Format::f16,
                                                 .op = Op::mul,
                                                 .collective = collective,
                                                 .finite_values = true},
                                   .space = space,
                                   .block_size = block_size});
      }
    }
  }
  expect_valid_and_complete({.semantics = {.format = Format::u8, .scope = Scope::block}});
}

TEST(Generators, AClassThatIsNeverReachedIsNoticed) {
  const Domain domain{.semantics = {Format::f32, Op::add}};
  const auto missed = missed_classes(domain, special_solos(domain, 1));
  EXPECT_EQ(std::ranges::count(missed, "contention/starved"), 1);
}

TEST(Generators, TheSameSeedGivesTheSameCase) {
  const Domain domain{.semantics = {Format::bf16x2, Op::max}};
  EXPECT_EQ(draw(domain, Contention::skewed, 7), draw(domain, Contention::skewed, 7));
  EXPECT_NE(draw(domain, Contention::skewed, 7), draw(domain, Contention::skewed, 8));
}

TEST(Generators, LargeCasesHaveTheCallsThatWereAskedFor) {
  for (const Space space : every<Space>()) {
    const Domain domain{
        .semantics = {Format::f16, Op::add}, .space = space, .max_threads = 1 << 20};
    const Case input = draw_large(domain, 50'000, 3);
    EXPECT_NO_THROW(validate(input, domain.semantics));
    EXPECT_GE(input.calls.size(), 50'000);
  }
}

TEST(Recipes, MutantsDifferAndStayWithinWhatTheSubjectClaims) {
  for (const Collective collective : every<Collective>()) {
    for (const Semantics& semantics :
         {Semantics{Format::i8, Op::div},
          {Format::boolean, Op::cas},
          {.format = Format::f16, .op = Op::mul, .scope = Scope::block, .finite_values = true}}) {
      Domain domain{.semantics = semantics, .has_witness = true, .constants = {0x7c00, 0x80}};
      domain.semantics.collective = collective;
      int changed = 0;
      for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Recipe recipe{seed % 4 == 0 ? Source::race : Source::solo, {seed, mix(seed, 1)}};
        const Case parent = make(domain, recipe);
        recipe.seeds.push_back(mix(seed, 2));
        const Case mutant = make(domain, parse_recipe(text_of(recipe)));
        ASSERT_NO_THROW(validate(mutant, domain.semantics));
        ASSERT_TRUE(is_admissible(domain.semantics, mutant));
        ASSERT_TRUE(allows_many_blocks(domain) || mutant.blocks == 1);
        changed += mutant != parent ? 1 : 0;
      }
      EXPECT_GT(changed, 170);
    }
  }
}

TEST(Recipes, ACaseFromElsewhereMustSuitTheSubject) {
  const Domain domain{.semantics = {.format = Format::i8, .op = Op::div, .scope = Scope::block}};
  EXPECT_TRUE(suits(domain, {.initial = {4}, .calls = {{.operand = 2}}}));
  EXPECT_FALSE(suits(domain, {.initial = {4}, .calls = {{.operand = 0}}}));
  EXPECT_FALSE(suits(domain, {.initial = {4}, .blocks = 2, .calls = {{.operand = 2}}}));
  EXPECT_FALSE(suits(domain, {.initial = {4}, .calls = {{.index = 1, .operand = 2}}}));
}

TEST(Recipes, OneThatIsMistypedIsRefused) {
  for (const char* text :
       {"", "solo", "solo-", "solo-1-", "solo-1x", "duet-1", "solo-10000000000000000"}) {
    EXPECT_THROW(parse_recipe(text), UserError) << text;
  }
}

TEST(Shrinking, EveryCandidateIsValid) {
  for (const Collective collective : every<Collective>()) {
    const Domain domain{
        .semantics = {.format = Format::i8, .op = Op::div, .collective = collective}};
    for (const Contention contention : {Contention::bystander, Contention::whole_word}) {
      int offered = 0;
      candidates(draw(domain, contention, 5), domain, [&](const Case& candidate) {
        EXPECT_NO_THROW(validate(candidate, domain.semantics));
        EXPECT_TRUE(is_admissible(domain.semantics, candidate));
        return ++offered == 300;
      });
      EXPECT_GT(offered, 0);
    }
  }
}

TEST(Shrinking, RapidCheckReachesTheSmallestCaseWithAProperty) {
  const Domain domain{.semantics = {Format::f16, Op::add}};
  const auto hits_an_odd_half = [](const Case& input) {
    return std::ranges::any_of(input.calls, [&](const Call& call) {
      return offset_of(input, Format::f16, call.index) % 4 == 2 && call.operand != 0;
    });
  };
  const auto drawn = cases(domain, Contention::skewed)(rc::Random(4));
  ASSERT_TRUE(hits_an_odd_half(drawn.value()));

  const Case smallest = rc::shrinkable::findLocalMin(drawn, hits_an_odd_half).first;
  const Case wanted{
      .initial = {0, 0, 0, 0}, .count = 2, .calls = {{.index = 1, .operand = 0x3c00}}};
  EXPECT_EQ(smallest, wanted);
}

}  // namespace
}  // namespace atomcheck::generate
