// The report of a run that is still going. Any thread may add to it or read it, so that results can
// be shown as they come, and a run that is cut short loses none.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "model/report.h"

namespace atomcheck::results {

class LiveReport {
 public:
  // Changes anything but the results.
  void edit(const std::function<void(Report&)>& change);

  // Adds a slot for one target's results, and returns its number. The report keeps that order.
  std::size_t reserve(std::vector<Result> for_now);
  void update(std::size_t slot, std::vector<Result> for_now);
  void settle(std::size_t slot, std::vector<Result> final);

  // Whether each slot is settled.
  std::vector<bool> settled() const;
  std::vector<Result> results_in(std::size_t slot) const;

  // The findings that fail a result, settled or not.
  std::size_t faults() const;

  Report snapshot() const;

 private:
  mutable std::mutex mutex_;
  Report rest_;
  std::vector<std::vector<Result>> slots_;
  std::vector<bool> settled_;
};

}  // namespace atomcheck::results
