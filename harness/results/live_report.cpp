#include "results/live_report.h"

#include <algorithm>

namespace atomcheck::results {

void LiveReport::edit(const std::function<void(Report&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(rest_);
}

std::size_t LiveReport::reserve(std::vector<Result> for_now) {
  const std::scoped_lock lock(mutex_);
  slots_.push_back(std::move(for_now));
  settled_.push_back(false);
  return slots_.size() - 1;
}

void LiveReport::update(std::size_t slot, std::vector<Result> for_now) {
  const std::scoped_lock lock(mutex_);
  slots_.at(slot) = std::move(for_now);
}

void LiveReport::settle(std::size_t slot, std::vector<Result> final) {
  const std::scoped_lock lock(mutex_);
  slots_.at(slot) = std::move(final);
  settled_.at(slot) = true;
}

std::vector<bool> LiveReport::settled() const {
  const std::scoped_lock lock(mutex_);
  return settled_;
}

std::vector<Result> LiveReport::results_in(std::size_t slot) const {
  const std::scoped_lock lock(mutex_);
  return slots_.at(slot);
}

std::size_t LiveReport::faults() const {
  const std::scoped_lock lock(mutex_);
  std::size_t count = 0;
  for (const std::vector<Result>& slot : slots_) {
    for (const Result& result : slot) {
      count += std::ranges::count_if(result.findings, &Finding::fails);
    }
  }
  return count;
}

Report LiveReport::snapshot() const {
  const std::scoped_lock lock(mutex_);
  Report report = rest_;
  for (const std::vector<Result>& slot : slots_) {
    report.results.insert(report.results.end(), slot.begin(), slot.end());
  }
  return report;
}

}  // namespace atomcheck::results
