// Runs a 16-bit subject on the GPU over all 2^32 pairs of an old value and an operand, and holds
// each result to the oracle. It decides nothing: pairs that stand out become ordinary cases.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/gpu_pool.h"
#include "model/policy.h"
#include "pipeline/progress.h"

namespace atomcheck::check {

inline constexpr std::uint32_t all_sweep_operands = 1 << 16;

// One kernel: a subject, for one target and one space.
struct Sweep {
  gpu::Kernel kernel;  // with a deadline
  Space space = Space::global;
  Policy learned;
  launch::Phases phases;

  std::vector<Case> suspects;  // a few for each kind of violation
  bool saw_fault = false;
  std::string problem;  // why some pairs were not settled
  std::uint64_t calls = 0;
};

// The sweeps share their semantics, so that the oracle runs once for all of them. Progress advances
// by one for each operand.
void run_sweeps(const Semantics& semantics, std::span<Sweep> sweeps, engine::GpuPool& gpus,
                unsigned jobs, pipeline::Progress& progress,
                std::uint32_t operands = all_sweep_operands);

}  // namespace atomcheck::check
