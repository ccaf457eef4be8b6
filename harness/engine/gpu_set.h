// The GPUs that a run uses. Cards of one model give one result, and share its work.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/gpu_pool.h"

namespace atomcheck::engine {

// Automatic is the simulator, and also the GPU if there is one that can run the PTX.
enum class Engines : std::uint8_t { automatic, sim, gpu, both };

constexpr bool demands_gpu(Engines engines) {
  return engines == Engines::gpu || engines == Engines::both;
}

class GpuSet {
 public:
  // Opens the GPU with that ordinal, or else every one. Throws UserError if one was demanded and
  // cannot be opened.
  GpuSet(Engines engines, const OpenDevice& open, std::optional<int> ordinal);

  // Why GPUs were left out.
  const std::vector<std::string>& notes() const { return notes_; }

  std::deque<GpuPool>& cards() { return cards_; }
  bool empty() const { return cards_.empty(); }
  bool can_run(const Arch& arch) const;

  // A card of each model.
  const std::vector<GpuPool*>& models() const { return models_; }
  std::size_t model_of(const GpuPool& card) const;

 private:
  void add(Engines engines, const OpenDevice& open, int ordinal);

  std::deque<GpuPool> cards_;
  std::vector<GpuPool*> models_;
  std::vector<std::string> notes_;
};

}  // namespace atomcheck::engine
