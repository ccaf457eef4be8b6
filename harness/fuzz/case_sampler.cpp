#include "fuzz/case_sampler.h"

#include "generate/mutate.h"

namespace atomcheck::fuzz {
namespace {

using generate::Source;

// A race costs about as much as a hundred single calls.
constexpr unsigned percent_races = 3;
constexpr unsigned percent_mutants = 50;

}  // namespace

std::uint64_t hash_of(const Case& input) {
  std::uint64_t hash = static_cast<std::uint64_t>(input.space) << 1 | std::uint64_t{input.timed};
  for (const std::uint32_t number :
       {input.view_offset, input.count, input.blocks, input.threads_per_block}) {
    hash = mix(hash, number);
  }
  for (const std::uint8_t byte : input.initial) hash = mix(hash, byte);
  for (const Call& call : input.calls) {
    for (const Bits number :
         {Bits{call.thread}, Bits{call.round}, Bits{call.index}, static_cast<Bits>(call.role)}) {
      hash = mix(hash, number);
    }
    for (const CellBits value : {call.operand, call.expected}) {
      hash = mix(hash, static_cast<Bits>(value));
      if (value >> 64 != 0) hash = mix(hash, static_cast<Bits>(value >> 64));
    }
  }
  return hash;
}

CaseSampler::CaseSampler(const generate::Domain& domain, const Shard& shard, std::uint64_t seed,
                         Engine engine, const Pool& pool)
    : domain_(domain),
      shard_(shard),
      seed_(mix(seed, shard.index)),
      engine_(engine),
      all_(parents_among(pool.cases())),
      of_the_code_(parents_among(pool.cases(true))) {}

CaseSampler::Parents CaseSampler::parents_among(Parents cases) const {
  std::erase_if(cases, [&](const std::shared_ptr<const Input>& made) {
    const bool too_large = engine_ == Engine::gpu && !can_be_judged_on_a_gpu(made->input);
    return too_large || !made->recipe || made->recipe->seeds.size() >= generate::most_recipe_seeds;
  });
  return cases;
}

Input CaseSampler::fresh(Source source) {
  generate::Recipe recipe{source, {roll()}};
  return {generate::make(domain_, recipe), std::move(recipe)};
}

Input CaseSampler::mutant_of(const Input& parent) {
  generate::Recipe recipe = parent.recipe.value();
  recipe.seeds.push_back(roll());
  return {generate::mutate(domain_, parent.input, recipe.seeds.back()), std::move(recipe)};
}

std::optional<Input> CaseSampler::sample() {
  const unsigned choice = roll() % 100;
  const Parents& parents = choice % 2 == 0 ? all_ : of_the_code_;
  Input made;
  if (choice < percent_races) {
    made = fresh(engine_ == Engine::gpu ? Source::crowd : Source::race);
  } else if (choice < percent_races + percent_mutants && !parents.empty()) {
    // The smaller of two, since small cases run faster.
    const Input& first = *parents[roll() % parents.size()];
    const Input& second = *parents[roll() % parents.size()];
    made = mutant_of(second.input.calls.size() < first.input.calls.size() ? second : first);
  } else {
    made = fresh(Source::solo);
  }
  if (shard_.count > 1 && hash_of(made.input) % shard_.count + 1 != shard_.index)
    return std::nullopt;
  return made;
}

Input CaseSampler::sample_history(Source size) {
  return fresh(size);
}

}  // namespace atomcheck::fuzz
