// Proves kernels, and proves the same code only once when it is compiled for several targets.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "pipeline/pipeline.h"
#include "symbolic/prove.h"

namespace atomcheck::prove {

class ProofCache {
 public:
  explicit ProofCache(symbolic::Limits limits) : limits_(limits) {}

  // Takes one of the probe's single calls. Any thread may ask.
  symbolic::Proof proof_of(const pipeline::Task& task, const probe::Kernel& kernel);

 private:
  symbolic::Proof prove_kernel(const engine::Target& target, const probe::Kernel& kernel) const;

  symbolic::Limits limits_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, std::string>, std::shared_future<symbolic::Proof>>
      proofs_;  // by subject and code
};

// Stands for the proof of code that the simulator has refuted already.
symbolic::Proof not_attempted(const Semantics& semantics);

// Whether its call is given more than its cell's address.
bool sees_array(const Subject& subject);

}  // namespace atomcheck::prove
