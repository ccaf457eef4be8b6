#include "symbolic/sampling.h"

#include <algorithm>
#include <iterator>

#include "ir/soft_float.h"
#include "symbolic/independence.h"

namespace atomcheck::symbolic {
namespace {

Bits float_edge(std::mt19937_64& random, Type type) {
  const std::array edges{Bits{0}, ir::soft::smallest_normal(type), ir::soft::one(type),
                         ir::soft::one(type) + ir::soft::smallest_normal(type) * 3 / 2,
                         ir::soft::infinity(type)};
  const Bits edge = edges[random() % edges.size()];
  const Bits beside = random() % 2 == 0 ? edge : edge + random() % 5 - 2;
  return (random() % 2 == 0 ? beside : beside ^ ir::sign_bit_of(type)) & ir::mask_of(type);
}

}  // namespace

Bits sample_bits(std::mt19937_64& random, unsigned width) {
  const Bits choice = random() % 8;
  if (choice == 0) return (random() % 7 - 3) & low_bits(width);
  if (choice == 1) return ((Bits{1} << random() % width) - random() % 2) & low_bits(width);
  if (choice < 4 || width < 16) return random() & low_bits(width);
  if (width > 32) return float_edge(random, Type::f64) & low_bits(width);
  if (width > 16 && choice < 7) return float_edge(random, Type::f32) & low_bits(width);
  const Type half = random() % 2 == 0 ? Type::f16 : Type::bf16;
  const Bits high = float_edge(random, half) << 16;
  return (high | float_edge(random, half)) & low_bits(width);
}

// Changes the variables of a conjunct that is false, and keeps that unless more become false.
std::optional<Valuation> satisfy_at_random(Term predicate, const Valuation& usual) {
  constexpr unsigned tries_per_conjunct = 24;
  constexpr unsigned least_tries = 48;
  std::vector<std::vector<Term>> conjuncts;
  for (const Term conjunct : joined_by(Primitive::bit_and, predicate))
    conjuncts.push_back(subterms(conjunct));
  const auto false_ones = [&](const Valuation& valuation, std::size_t most) {
    std::vector<Term> found;
    for (std::size_t index = 0; index < conjuncts.size() && found.size() <= most; ++index) {
      if (valuation.evaluate(conjuncts[index]) == 0) found.push_back(conjuncts[index].back());
    }
    return found;
  };

  std::mt19937_64 random(conjuncts.size());
  Valuation best = usual;
  std::vector<Term> unmet = false_ones(best, conjuncts.size());
  const std::size_t tries = least_tries + tries_per_conjunct * conjuncts.size();
  for (std::size_t attempt = 0; attempt < tries && !unmet.empty(); ++attempt) {
    const std::span variables = predicate->terms->variables_of(unmet[random() % unmet.size()]);
    Valuation candidate = best;
    for (const Term variable : variables) {
      // Few layouts are valid, and many facts are that two values are equal.
      if (random() % ((variable->sources & from_layout) != 0 ? 4 : 2) != 0) continue;
      candidate.set(variable, random() % 4 == 0
                                  ? candidate.evaluate(variables[random() % variables.size()])
                                  : sample_bits(random, variable->width));
    }
    const std::size_t most = unmet.size() + (random() % 16 == 0 ? 1 : 0);
    if (std::vector<Term> now = false_ones(candidate, most); now.size() <= most) {
      unmet = std::move(now);
      best = std::move(candidate);
    }
  }
  return unmet.empty() ? std::optional(std::move(best)) : std::nullopt;
}

std::optional<Valuation> satisfy_near(Term predicate, const Valuation& guess) {
  constexpr unsigned tries = 600;
  constexpr unsigned most_changes = 4;
  const std::vector<Term> parts = subterms(predicate);
  std::vector<Term> variables;
  std::copy_if(parts.begin(), parts.end(), std::back_inserter(variables),
               [](Term part) { return part->form == Form::variable; });

  std::mt19937_64 random(parts.size());
  Valuation candidate = guess;
  for (unsigned attempt = 0; attempt < tries; ++attempt) {
    if (candidate.evaluate(parts) != 0) return candidate;
    if (variables.empty()) break;
    candidate = guess;
    for (unsigned change = 0; change <= attempt * most_changes / tries; ++change) {
      const Term variable = variables[random() % variables.size()];
      candidate.set(variable, sample_bits(random, variable->width));
    }
  }
  return std::nullopt;
}

}  // namespace atomcheck::symbolic
