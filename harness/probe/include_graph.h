// Follows #include lines by their text alone, whatever conditions stand around them. It needs no
// compiler, and errs on the side of more files.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/subject.h"

namespace atomcheck::probe {

class IncludeGraph {
 public:
  using Path = std::filesystem::path;

  // The nearest wanted file among `from` and all that it includes. Each name is looked for beside
  // the file that includes it, and then in `folders`.
  std::optional<Path> find(const Path& from, const std::vector<Path>& folders,
                           const std::function<bool(const Path&)>& is_wanted);

  // Reports name a source file without its folder. This is the one that a subject means by that.
  std::optional<Path> file_named(const std::string& name, const Subject& subject);

  const std::vector<std::string>& names_in(const Path& file);

 private:
  std::map<Path, std::vector<std::string>> names_;
};

// The include path that these flags set.
std::vector<std::filesystem::path> folders_among(const std::vector<std::string>& flags);

}  // namespace atomcheck::probe
