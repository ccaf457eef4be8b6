// The seeds that make a fuzzed case: one that draws it, then one for each mutation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// A crowd is a race at a GPU's scale. The last three are histories of about that many calls.
enum class Source : std::uint8_t { solo, race, crowd, calls_16k, calls_64k, calls_256k };

struct Recipe {
  Source source = Source::solo;
  std::vector<std::uint64_t> seeds;  // never empty

  bool operator==(const Recipe&) const = default;
};

inline constexpr std::size_t most_recipe_seeds = 256;

// `domain` is the simulator's, whichever engine is to run the case.
Case make(const Domain& domain, const Recipe& recipe);

// "solo-9f3a07c1d2e4b586-11d0a7c3e5f29b84".
std::string text_of(const Recipe& recipe);

// Throws UserError.
Recipe parse_recipe(std::string_view text);

}  // namespace atomcheck::generate
