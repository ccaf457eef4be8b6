// Deals one turn's cases: fresh ones, and mutants of the pool's. Every possible case belongs to
// one shard, by its content, and a shard deals only its own, whatever its seed and its corpus.
#pragma once

#include <vector>

#include "fuzz/pool.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

// Tells cases apart by all that they hold.
std::uint64_t hash_of(const Case& input);

class Dealer {
 public:
  // `domain` is the simulator's.
  Dealer(const generate::Domain& domain, const Shard& shard, std::uint64_t seed, Engine engine,
         const Pool& pool);

  // Nothing, if this draw is another shard's.
  std::optional<Made> deal();

  // These are too large to be drawn twice, so they belong to whoever draws them.
  Made deal_history(generate::Source size);

 private:
  using Parents = std::vector<std::shared_ptr<const Made>>;

  std::uint64_t roll() { return mix(seed_, rolls_++); }
  Parents parents_among(Parents cases) const;
  Made fresh(generate::Source source);
  Made mutant_of(const Made& parent);

  const generate::Domain& domain_;
  const Shard& shard_;
  std::uint64_t seed_;
  Engine engine_;
  Parents all_;
  Parents of_the_code_;
  std::uint64_t rolls_ = 0;
};

}  // namespace atomcheck::fuzz
