// The course of a campaign on a scenario: its one launch, again and again.
#pragma once

#include <cstdint>
#include <optional>

#include "triage/triager.h"

namespace atomcheck::check {

// Makes `runs` runs. By default it makes as many as take about as long as the check of an atomic.
void run_scenario(engine::Runner& runner, triage::Triager& triager,
                  const results::ResultBuilder& builder, std::optional<std::uint64_t> runs,
                  std::uint64_t seed);

}  // namespace atomcheck::check
