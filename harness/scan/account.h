// Says what a scan checks, and what has an atomic in it and is not checked.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "scan/scan.h"
#include "scan/survey.h"

namespace atomcheck::scan {

// Why no call could be written to these functions.
using ObstacleMap = std::map<const DeclaredFunction*, Obstacle>;

Discovery account_for(std::span<const Source> sources, std::span<const Attempt> attempts,
                      std::span<const Surveyed> results, const ObstacleMap& obstacles);

// For a report's notes: a sentence for each unchecked place, and then the totals. Paths under
// `directory` are given from there.
std::vector<std::string> notes_on(const Discovery& found, const std::filesystem::path& directory);

}  // namespace atomcheck::scan
