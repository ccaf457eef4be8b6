// A folder of compiled probes, for machines with no compiler. It may be moved, with or without the
// sources.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "compile/batch.h"

namespace atomcheck::compile {

bool has_prebuilt(const std::filesystem::path& folder, const Arch& arch);

// Adds to what the folder holds.
void store_prebuilt(const std::filesystem::path& folder, std::span<const probe::Request> requests,
                    std::span<const Compiled> results);

// Throws UserError if a probe is missing, or was compiled from other sources than those at hand.
// Neither is a Probe::error, which a manifest may expect.
std::vector<probe::Probe> load_prebuilt(const std::filesystem::path& folder,
                                        std::span<const probe::Request> requests);

}  // namespace atomcheck::compile
