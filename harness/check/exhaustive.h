// check --exhaustive: every pair of an old value and an operand, at every offset of a word.
#pragma once

#include <span>

#include "engine/target.h"
#include "pipeline/engines.h"

namespace atomcheck::check {

// Throws UserError if the subjects cannot be exhausted here, and notes those that are too wide.
void require_exhaustible(std::span<const Subject> subjects, const engine::GpuPool& gpus,
                         Report& report);

// For an 8-bit subject, on either engine; does nothing for any other.
void run_all_byte_pairs(const pipeline::KernelRun& kernel, std::uint64_t seed);

// Sweeps each 16-bit target that has passed on the GPU so far, and adds what shows to that result.
void sweep_targets(std::span<const engine::Target> targets,
                   std::span<pipeline::EngineResults> outcomes, const compile::Compiler& compiler,
                   const engine::Options& options, engine::GpuPool& gpus, Report& report);

}  // namespace atomcheck::check
