// A subject as users write it, on the command line or in a manifest: all words, nothing checked.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/subject.h"

namespace atomcheck::manifest {

// Prebuilt probes run without the headers that they were compiled from.
enum class Headers : std::uint8_t { required, optional };

struct SubjectSpec {
  std::string name;
  std::string header;
  std::string function;
  std::string call;
  std::vector<std::string> types;
  std::vector<std::string> ops;
  std::string format;
  std::vector<std::string> fields;
  std::string reference;
  std::string operand_type;
  std::vector<std::string> operand_fields;
  std::vector<std::string> includes;
  std::vector<std::string> flags;
  std::string returns;
  std::string nan;
  std::vector<std::string> spaces;
  std::string scope;
  std::string order;
  std::string collective;
  std::string values;
  unsigned ulp = 0;
  unsigned block_size = 0;
  std::vector<std::string> archs;
  std::vector<std::string> allow;
  std::vector<std::string> deny;
  std::string setup;
  std::string scenario;
  std::string verify;
  unsigned grid = 0;
  unsigned block = 0;
  // Options that came from a manifest's defaults. It is no error if they apply to nothing.
  std::vector<std::string> inherited;
  Headers headers = Headers::required;
};

// One subject for each type and op, or one scenario. Relative paths count from `base`. Throws
// UserError.
std::vector<Subject> resolve(const SubjectSpec& spec, const std::filesystem::path& base);

}  // namespace atomcheck::manifest
