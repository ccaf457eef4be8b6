// Reads a compile_commands.json, as CMake, Meson, Bear and others write it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace atomcheck::codec {

struct CompileCommand {
  std::filesystem::path directory;  // absolute, like the file
  std::filesystem::path file;
  std::vector<std::string> words;  // the compiler and its arguments
};

// Throws a UserError that names the file.
std::vector<CompileCommand> read_compile_commands(const std::filesystem::path& file);

}  // namespace atomcheck::codec
