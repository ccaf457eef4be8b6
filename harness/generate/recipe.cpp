#include "generate/recipe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>

#include "generate/cases.h"
#include "generate/mutate.h"
#include "model/names.h"
#include "support/error.h"
#include "support/hash.h"

namespace atomcheck::generate {
namespace {

constexpr auto source_words =
    std::to_array<std::string_view>({"solo", "race", "crowd", "16k", "64k", "256k"});

Case any_race(const Domain& domain, std::uint64_t seed) {
  const std::vector<Contention> classes = contended_classes(domain);
  return draw(domain, classes[mix(seed, 0) % classes.size()], seed);
}

Case first_case(const Domain& domain, Source source, std::uint64_t seed) {
  switch (source) {
    case Source::solo: return draw(domain, Contention::alone, seed);
    case Source::race: return any_race(domain, seed);
    case Source::crowd: return any_race(on_hardware(domain), seed);
    case Source::calls_16k: return draw_large(on_hardware(domain), 1 << 14, seed);
    case Source::calls_64k: return draw_large(on_hardware(domain), 1 << 16, seed);
    case Source::calls_256k: break;
  }
  return draw_large(on_hardware(domain), 1 << 18, seed);
}

}  // namespace

Case make(const Domain& domain, const Recipe& recipe) {
  Case input = first_case(domain, recipe.source, recipe.seeds.at(0));
  for (const std::uint64_t seed : std::span(recipe.seeds).subspan(1)) {
    input = mutate(domain, input, seed);
  }
  return input;
}

std::string text_of(const Recipe& recipe) {
  return fmt::format("{}-{:x}", source_words[static_cast<std::size_t>(recipe.source)],
                     fmt::join(recipe.seeds, "-"));
}

Recipe parse_recipe(std::string_view text) {
  const std::string_view source = text.substr(0, text.find('-'));
  Recipe recipe{static_cast<Source>(index_of_word(source, source_words, "start of a recipe"))};
  const char* const end = text.data() + text.size();
  const char* next = text.data() + source.size();
  while (next != end && *next == '-' && recipe.seeds.size() < most_recipe_seeds) {
    const auto [stop, failure] = std::from_chars(next + 1, end, recipe.seeds.emplace_back(), 16);
    if (failure != std::errc()) break;
    next = stop;
  }
  if (next != end || recipe.seeds.empty()) {
    throw UserError(
        fmt::format("'{:.100}' is no recipe; one has 1 to {} hex seeds, as in solo-9f-3a", text,
                    most_recipe_seeds));
  }
  return recipe;
}

}  // namespace atomcheck::generate
