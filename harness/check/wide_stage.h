// The stage that runs a subject at the addresses, and in the launches, that real programs have and
// small cases lack.
#pragma once

#include <cstdint>

#include "triage/triager.h"

namespace atomcheck::check {

inline constexpr std::uint32_t longest_starvation = 2500;

// Runs nothing once a fault is known: these cases are costly, and a fault that shows only in an
// unusual launch is a caveat. A collective is starved for up to `starved_rounds` calls of its
// rival.
void run_wide_cases(engine::Runner& runner, triage::Triager& triager,
                    const results::ResultBuilder& builder, std::uint64_t seed,
                    std::uint32_t starved_rounds = longest_starvation);

}  // namespace atomcheck::check
