// One kernel's pool, and its file in the corpus.
#pragma once

#include <chrono>
#include <mutex>
#include <set>

#include "engine/simulation.h"
#include "fuzz/corpus.h"
#include "fuzz/pool.h"

namespace atomcheck::fuzz {

// For use from any thread.
class SharedPool {
 public:
  SharedPool(const engine::Simulation& simulation, Corpus& corpus);

  // The corpus's cases for this kernel. They enter the pool by being run.
  std::vector<Input> load(const generate::Domain& domain);

  Pool pool() const;

  // Takes a slice's copy back, and saves now and then.
  void absorb(const Pool& copy);

  // Writes the file, if the pool has changed.
  void save();

 private:
  const engine::Target& target_;
  Space space_;
  Corpus& corpus_;

  mutable std::mutex mutex_;
  Pool pool_;
  std::set<std::uint64_t> saved_;  // the hashes of the file's cases that this run knows
  std::chrono::steady_clock::time_point next_save_{};
};

}  // namespace atomcheck::fuzz
