// The GPUs that a run uses. Cards of one model give one result, and share its work.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "engine/gpu_pool.h"

namespace atomcheck::fuzz {

class GpuSet {
 public:
  struct Card {
    Card(engine::Options common, int ordinal, Report& report);

    engine::Options options;
    engine::GpuPool pool;
    std::size_t model = 0;  // into models()
  };

  // Says in the report's notes which GPUs are left out. Throws UserError if one was demanded.
  GpuSet(const engine::Options& options, bool every_gpu, Report& report);

  std::deque<Card>& cards() { return cards_; }
  bool can_run(const Arch& arch) const;

  // A card of each model.
  const std::vector<const engine::GpuPool*>& models() const { return models_; }

 private:
  void add(const engine::Options& options, int ordinal, Report& report);

  std::deque<Card> cards_;
  std::vector<const engine::GpuPool*> models_;
};

}  // namespace atomcheck::fuzz
