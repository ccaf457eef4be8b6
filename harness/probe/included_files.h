// Which files went into a compile, and whose they are, read from the preprocessor's line markers.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "model/subject.h"

namespace atomcheck::probe {

// All paths are lexically normal.
struct IncludedFiles {
  std::vector<std::string> all;
  std::vector<std::string> users;        // those that belong to no compiler
  std::vector<std::string> headers_own;  // the header, and what it includes from its folder tree
  std::vector<std::string> toolchain_directories;

  bool has(std::string_view filename) const;
};

IncludedFiles included_files(std::string_view preprocessed, const Subject& subject);

// By its spelling alone.
bool is_under(const std::filesystem::path& file, const std::filesystem::path& folder);
bool is_under_any(const std::filesystem::path& file, const std::vector<std::string>& folders);

// The text of a file that may be gone, or empty.
std::string text_if_present(const std::filesystem::path& file);

}  // namespace atomcheck::probe
