// Adds up the work that several threads do in one phase, and passes it on.
#pragma once

#include <mutex>
#include <string_view>

#include "pipeline/options.h"

namespace atomcheck::pipeline {

class Progress {
 public:
  Progress(const Options& options, std::string_view phase, std::uint64_t total)
      : callback_(options.on_progress), phase_(phase), total_(total) {}

  void advance(std::uint64_t amount) {
    const std::scoped_lock lock(mutex_);
    done_ += amount;
    if (callback_) callback_(phase_, done_, total_);
  }

 private:
  const ProgressCallback& callback_;
  std::string_view phase_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::mutex mutex_;
};

}  // namespace atomcheck::pipeline
