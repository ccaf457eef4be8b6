// Deals one slice's cases: fresh ones, and mutants of the pool's. Every possible case belongs to
// one shard, by its content, and a shard deals only its own, whatever its seed and its corpus.
#pragma once

#include <vector>

#include "fuzz/pool.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

// Tells cases apart by all that they hold.
std::uint64_t hash_of(const Case& input);

class CaseSampler {
 public:
  // `domain` is the simulator's.
  CaseSampler(const generate::Domain& domain, const Shard& shard, std::uint64_t seed, Engine engine,
              const Pool& pool);

  // Nothing, if this draw is another shard's.
  std::optional<Input> sample();

  // These are too large to be drawn twice, so they belong to whoever draws them.
  Input sample_history(generate::Source size);

 private:
  using Parents = std::vector<std::shared_ptr<const Input>>;

  std::uint64_t roll() { return mix(seed_, rolls_++); }
  Parents parents_among(Parents cases) const;
  Input fresh(generate::Source source);
  Input mutant_of(const Input& parent);

  const generate::Domain& domain_;
  const Shard& shard_;
  std::uint64_t seed_;
  Engine engine_;
  Parents all_;
  Parents of_the_code_;
  std::uint64_t rolls_ = 0;
};

}  // namespace atomcheck::fuzz
