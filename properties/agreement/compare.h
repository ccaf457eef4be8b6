// Holds the simulator's results to the hardware's: side by side, or through a recorded sample.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "agreement/batch.h"

namespace atomcheck::agreement {

struct Comparison {
  std::vector<std::string> differences;  // one for each form that has any, with examples
  std::map<std::string_view, std::uint64_t> excused;  // differences within each tolerance
};

Comparison compare(const Batch& batch, const Arena& hardware, const Arena& simulated);

inline constexpr std::uint32_t sampled_rows = 1024;

// A line for each form: a hash of its results in the first rows, but for those with tolerance, and
// its name.
std::vector<std::string> sample_of(const Batch& batch, const Arena& arena);

}  // namespace atomcheck::agreement
