// The course of a campaign on one runner: single calls, tiny races under every schedule, random
// contention, then large histories.
#pragma once

#include <cstdint>
#include <functional>

#include "triage/triager.h"

namespace atomcheck::check {

struct Budget {
  std::uint64_t cases = 0;  // random ones
  unsigned schedules = 0;   // for each tiny race
  std::uint32_t history_calls = 0;
  unsigned histories = 0;
};

constexpr unsigned usual_schedules(const Semantics& semantics) {
  return semantics.collective == Collective::none ? 120 : 2;
}

using triage::is_stuck;

// Calls `on_cases` with each number of random cases done, Budget::cases in all.
void run_stages(engine::Runner& runner, triage::Triager& triager, results::ResultBuilder& builder,
                const Budget& budget, std::uint64_t seed,
                const std::function<void(std::uint64_t)>& on_cases);

}  // namespace atomcheck::check
