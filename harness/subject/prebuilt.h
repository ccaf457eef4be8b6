// A folder of compiled probes, for machines with no compiler. It may be moved, with or without the
// sources.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "subject/batch.h"

namespace atomcheck::subject {

bool has_prebuilt(const std::filesystem::path& folder, const Arch& arch);

// Adds to what the folder holds.
void store_prebuilt(const std::filesystem::path& folder, std::span<const Request> requests,
                    std::span<const Compiled> results);

// Throws UserError if a probe is missing, or was compiled from other sources than those at hand.
// Neither is a Probe::error, which a manifest may expect.
std::vector<Probe> load_prebuilt(const std::filesystem::path& folder,
                                 std::span<const Request> requests);

}  // namespace atomcheck::subject
