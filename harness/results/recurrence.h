// What it means when a saved failure runs again and does not show.
#pragma once

#include <filesystem>
#include <span>

#include "results/verdict.h"

namespace atomcheck::results {

// A race that stays away proves nothing. So the target's passes become inconclusive unless the
// simulator found the failure and has run it again, or the code has changed and, for a failure that
// only a GPU showed, a GPU has run it.
void doubt_unless_fixed(std::span<Result> results, const Counterexample& saved,
                        const std::filesystem::path& file, const engine::Target& target,
                        const Strictness& strictness);

}  // namespace atomcheck::results
