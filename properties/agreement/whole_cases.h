// Runs a subject on both engines, with one thread, so that there is only one right history.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/target.h"
#include "gpu/device.h"

namespace atomcheck::agreement {

struct CaseComparison {
  std::uint64_t compared = 0;
  std::uint64_t left_out = 0;            // the simulator says that they would ruin the launch
  std::vector<std::string> differences;  // the first few
};

// Compares what each call returned, the final memory, and the guard bytes.
CaseComparison compare_whole_cases(const engine::Target& target, gpu::Device& device);

}  // namespace atomcheck::agreement
