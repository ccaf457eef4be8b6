#include "engine/gpu_set.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"

namespace atomcheck::engine {

GpuSet::GpuSet(Engines engines, const OpenDevice& open, std::optional<int> ordinal) {
  if (engines == Engines::sim) return;
  add(engines, open, ordinal.value_or(0));
  if (ordinal || cards_.empty()) return;
  const int visible = cards_.front().info().visible_devices;
  for (int next = 1; next < visible; ++next) add(engines, open, next);
}

bool GpuSet::can_run(const Arch& arch) const {
  return std::ranges::any_of(cards_, [&](const GpuPool& card) { return card.can_run(arch); });
}

std::size_t GpuSet::model_of(const GpuPool& card) const {
  const auto same = std::ranges::find_if(
      models_, [&](const GpuPool* model) { return model->info().name == card.info().name; });
  return static_cast<std::size_t>(same - models_.begin());
}

void GpuSet::add(Engines engines, const OpenDevice& open, int ordinal) {
  try {
    GpuPool& card = cards_.emplace_back(open, ordinal);
    if (model_of(card) == models_.size()) models_.push_back(&card);
  } catch (const UserError& error) {
    if (demands_gpu(engines)) {
      throw UserError(fmt::format("--engine {} needs a GPU, but {}; --engine sim needs none",
                                  engines == Engines::gpu ? "gpu" : "both", error.what()));
    }
    notes_.push_back(fmt::format("the GPU is left out: {}", error.what()));
  }
}

}  // namespace atomcheck::engine
