#include "fuzz/gpu_set.h"

#include <algorithm>

namespace atomcheck::fuzz {
namespace {

engine::Options for_device(engine::Options options, int ordinal) {
  options.device = ordinal;
  return options;
}

}  // namespace

GpuSet::Card::Card(engine::Options common, int ordinal, Report& report)
    : options(for_device(std::move(common), ordinal)), pool(options, report) {}

GpuSet::GpuSet(const engine::Options& options, bool every_gpu, Report& report) {
  add(options, every_gpu ? 0 : options.device, report);
  if (!every_gpu || cards_.empty()) return;
  const int visible = cards_.front().pool.info().visible_devices;
  for (int ordinal = 1; ordinal < visible; ++ordinal) add(options, ordinal, report);
}

bool GpuSet::can_run(const Arch& arch) const {
  return std::ranges::any_of(cards_, [&](const Card& card) { return card.pool.can_run(arch); });
}

void GpuSet::add(const engine::Options& options, int ordinal, Report& report) {
  Card& card = cards_.emplace_back(options, ordinal, report);
  if (!card.pool.present()) return cards_.pop_back();
  const auto same = std::ranges::find_if(models_, [&](const engine::GpuPool* model) {
    return model->info().name == card.pool.info().name;
  });
  card.model = static_cast<std::size_t>(same - models_.begin());
  if (same == models_.end()) models_.push_back(&card.pool);
}

}  // namespace atomcheck::fuzz
