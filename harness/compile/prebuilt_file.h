// The file that holds a target's prebuilt probes. Probes are much alike, so it stores each distinct
// line and word of PTX once, and a kernel as the numbers of its lines.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "compile/compiler.h"

namespace atomcheck::compile {

// One of the user's files, placed by one of the subject's own paths so that it can move with them.
struct SourceStamp {
  std::uint64_t anchor = 0;
  std::string path;  // from the anchor
  std::string hash;

  bool operator==(const SourceStamp&) const = default;
};

struct StoredProbe {
  std::string key;
  std::string name;
  std::string header;  // as it was; only to choose between equal keys
  std::vector<Space> spaces;
  std::vector<SourceStamp> sources;
  probe::Probe probe;  // all but what describe_probe sets
};

// Throws UserError.
std::vector<StoredProbe> read_stored_probes(const std::filesystem::path& file);
void write_stored_probes(const std::filesystem::path& file, const std::vector<StoredProbe>& probes);

}  // namespace atomcheck::compile
