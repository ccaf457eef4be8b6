// Spreads a triager's work over threads. Most parts show nothing new, so they run ahead on copies
// of the simulation and only their counts are kept. A part that does show something runs again in
// its turn, and the parts after it start over from what was learned.

#include <algorithm>

#include "triage/triager.h"

namespace atomcheck::triage {
namespace {

constexpr std::size_t most_parts_ahead = 256;

}  // namespace

std::optional<results::ResultBuilder> Triager::run_ahead(
    const std::function<void(Triager&)>& work) const {
  engine::Simulation simulation = simulation_;
  results::ResultBuilder counts = builder_.branch();
  Triager ahead(simulation, simulation, counts, seed_);
  ahead.learned_ = learned_;
  ahead.runs_ahead_ = true;
  try {
    work(ahead);
  } catch (const NeedsTriage&) {
    return std::nullopt;
  }
  return counts;
}

void Triager::run_parts(std::size_t count, const std::function<void(std::size_t, Triager&)>& work,
                        const std::function<void(std::size_t)>& on_part_done) {
  const bool can_run_ahead = workers_ != nullptr && &runner_ == &simulation_;
  for (std::size_t next = 0; next < count && !is_stuck(runner_, builder_);) {
    std::vector<std::optional<results::ResultBuilder>> counts(
        can_run_ahead ? std::min(most_parts_ahead, count - next) : 1);
    if (can_run_ahead) {
      std::atomic<std::size_t> first_to_triage = counts.size();  // only saves work
      workers_->for_each(counts.size(), [&](std::size_t index) {
        if (first_to_triage < index) return;
        counts[index] = run_ahead([&](Triager& ahead) { work(next + index, ahead); });
        if (!counts[index]) first_to_triage = std::min<std::size_t>(first_to_triage, index);
      });
    }
    for (std::optional<results::ResultBuilder>& part : counts) {
      if (part) {
        builder_.absorb(std::move(*part));
      } else {
        work(next, *this);
      }
      if (on_part_done) on_part_done(next);
      ++next;
      if (!part) break;
    }
  }
}

}  // namespace atomcheck::triage
