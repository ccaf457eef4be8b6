// The flags with which a project builds a file, from its compile_commands.json.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "codec/compile_commands_file.h"
#include "model/subject.h"
#include "probe/include_graph.h"

namespace atomcheck::scan {

struct BuildFlags {
  std::vector<std::string> flags;  // for nvcc, with absolute paths and no targets
  std::vector<Arch> archs;
};

// The one in the first of these folders, or in its build/, that has one; or an empty path.
std::filesystem::path find_compile_commands(const std::vector<std::filesystem::path>& folders);

class CompileCommands {
 public:
  // Takes the file, or the folder that holds it. Throws UserError.
  explicit CompileCommands(const std::filesystem::path& path);

  // Those of the file's own command, or else of a file that includes it. A name that is not
  // absolute is looked up on each command's include path. Any thread may call this.
  std::optional<BuildFlags> flags_for(const std::filesystem::path& file);

  // Those of the command whose file lies nearest, for a file that the build does not use.
  std::optional<BuildFlags> flags_near(const std::filesystem::path& file) const;

 private:
  std::vector<codec::CompileCommand> commands_;  // those for CUDA first
  std::mutex mutex_;
  probe::IncludeGraph includes_;
};

}  // namespace atomcheck::scan
