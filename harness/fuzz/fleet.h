// The GPUs that a run uses. Cards of one model give one result, and share its work.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "campaign/gpu_pool.h"

namespace atomcheck::fuzz {

class Fleet {
 public:
  struct Card {
    Card(campaign::Options common, int ordinal, Report& report);

    campaign::Options options;
    campaign::GpuPool pool;
    std::size_t model = 0;  // into models()
  };

  // Says in the report's notes which GPUs are left out. Throws UserError if one was demanded.
  Fleet(const campaign::Options& options, bool every_gpu, Report& report);

  std::deque<Card>& cards() { return cards_; }
  bool can_run(const Arch& arch) const;

  // A card of each model.
  const std::vector<const campaign::GpuPool*>& models() const { return models_; }

 private:
  void add(const campaign::Options& options, int ordinal, Report& report);

  std::deque<Card> cards_;
  std::vector<const campaign::GpuPool*> models_;
};

}  // namespace atomcheck::fuzz
