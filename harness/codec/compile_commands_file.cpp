#include "codec/compile_commands_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "codec/nvcc_flags.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::codec {

std::vector<CompileCommand> read_compile_commands(const std::filesystem::path& file) {
  const std::string text = read_file(file);
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  const auto unusable = [&](std::string_view why) {
    return UserError(
        fmt::format("{} is not a usable compile_commands.json: {}", file.string(), why));
  };
  std::vector<CompileCommand> commands;
  try {
    const nlohmann::json entries = nlohmann::json::parse(text);
    if (!entries.is_array()) throw UserError("it holds no list of commands");
    for (const nlohmann::json& entry : entries) {
      CompileCommand& command = commands.emplace_back();
      command.directory = (folder / entry.at("directory").get<std::string>()).lexically_normal();
      command.file = (command.directory / entry.at("file").get<std::string>()).lexically_normal();
      command.words = entry.contains("arguments")
                          ? entry.at("arguments").get<std::vector<std::string>>()
                          : split_command_line(entry.at("command").get<std::string>());
    }
  } catch (const nlohmann::json::exception& error) {
    throw unusable(error.what());
  } catch (const UserError& error) {
    throw unusable(error.what());
  }
  return commands;
}

}  // namespace atomcheck::codec
