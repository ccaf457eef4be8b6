// The source files under the paths that a user names, and what their #include lines say of them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace atomcheck::scan {

bool is_header(const std::filesystem::path& file);

bool is_same_file(const std::filesystem::path& left, const std::filesystem::path& right);

// Absolute, with no "." or "..", and with links as they are.
std::filesystem::path normal_path(const std::filesystem::path& path);

class Tree {
 public:
  // Throws UserError for a path that does not exist.
  explicit Tree(const std::vector<std::filesystem::path>& paths);

  const std::vector<std::filesystem::path>& files() const { return files_; }

  // The folder to put on the include path, so that a name that `file` needs is found.
  std::optional<std::filesystem::path> root_for(const std::string& name,
                                                const std::filesystem::path& file) const;

  // The files of the tree, or beside the header, that include it: the nearest first.
  std::vector<std::filesystem::path> includers_of(const std::filesystem::path& header) const;

 private:
  std::vector<std::filesystem::path> files_;
};

}  // namespace atomcheck::scan
