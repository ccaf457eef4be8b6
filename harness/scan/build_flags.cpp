#include "scan/build_flags.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "codec/nvcc_flags.h"
#include "manifest/source_paths.h"
#include "scan/tree.h"
#include "scan/type_text.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using codec::CompileCommand;
using codec::Flag;

constexpr std::string_view commands_name = "compile_commands.json";

bool runs_nvcc(const CompileCommand& command) {
  return std::ranges::any_of(command.words, [](const std::filesystem::path& word) {
    return word.stem() == "nvcc" && !word.native().starts_with('-');
  });
}

bool is_for_cuda(const CompileCommand& command) {
  return runs_nvcc(command) || command.file.extension() == ".cu";
}

// Another compiler's spellings in nvcc's.
std::string in_nvccs_words(const std::string& word) {
  for (const std::string_view option : {"--cuda-gpu-arch=", "--offload-arch="}) {
    if (word.starts_with(option) && contains(word, "=sm_"))
      return boost::replace_all_copy(word, option, "-arch=");
  }
  if (word.starts_with('@')) return "-optf=" + word.substr(1);
  return word.starts_with("-iquote") ? "-I" + word.substr(7) : word;
}

std::string nvccs_standard(const std::string& standard) {
  std::string name = boost::replace_all_copy(standard, "gnu++", "c++");
  if (name == "c++1z") return "c++17";
  return name.starts_with("c++2") ? "c++20" : name;
}

// A build line also has warnings, code generation for the host and whatever nvcc forwards to it.
// None of that changes what the device code does, and some of it would stop the probe.
bool shapes_device_code(const Flag& flag, bool is_nvccs) {
  if (flag.names_path() || flag.option == "-D" || flag.option == "-U") return true;
  if (flag.option == "-std") return flag.value.starts_with("c++");
  if (flag.option == "-arch") return flag.value != "native" && !flag.value.starts_with("all");
  if (flag.option == "-gencode") return true;
  const std::string name = flag.option.substr(0, flag.option.find('='));
  const std::size_t start = std::min(name.find_first_not_of('-'), name.size());
  return is_nvccs && start > 0 &&
         contains(
             " use_fast_math ftz fmad prec-div prec-sqrt G device-debug rdc dc device-c"
             " relocatable-device-code expt-relaxed-constexpr expt-extended-lambda"
             " extended-lambda ",
             ' ' + name.substr(start) + ' ');
}

BuildFlags flags_of(const CompileCommand& command) {
  std::vector<std::string> words;
  std::ranges::transform(command.words, std::back_inserter(words), in_nvccs_words);
  std::vector<Flag> all =
      codec::parse_flags(manifest::with_options_files(words, command.directory));
  std::vector<Flag> kept;
  for (std::size_t at = 0; at < all.size(); ++at) {
    Flag flag = all[at];
    if (flag.option == "-std") flag.value = nvccs_standard(flag.value);
    const bool takes_next =
        at + 1 < all.size() && (all[at + 1].option == "true" || all[at + 1].option == "false");
    if (takes_next) flag.option += '=' + all[at + 1].option;
    if (shapes_device_code(flag, runs_nvcc(command))) kept.push_back(std::move(flag));
  }
  words = codec::words_of(kept);
  return {manifest::resolve_flags(words, command.directory, manifest::Headers::optional),
          manifest::targets_among(words)};
}

}  // namespace

std::filesystem::path find_compile_commands(const std::vector<std::filesystem::path>& folders) {
  for (const std::filesystem::path& folder : folders) {
    for (const std::filesystem::path& place : {folder, folder / "build"}) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(place / commands_name, ignored)) {
        return place / commands_name;
      }
    }
  }
  return {};
}

CompileCommands::CompileCommands(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  commands_ = codec::read_compile_commands(is_folder ? path / commands_name : path);
  std::ranges::stable_partition(commands_, is_for_cuda);
}

std::optional<BuildFlags> CompileCommands::flags_for(const std::filesystem::path& file) {
  std::error_code ignored;
  for (const CompileCommand& command : commands_) {
    if (is_same_file(command.file, file)) return flags_of(command);
  }
  const std::scoped_lock lock(mutex_);
  for (const CompileCommand& command : commands_) {
    BuildFlags flags = flags_of(command);
    const std::vector<std::filesystem::path> folders = probe::folders_among(flags.flags);
    const auto holder = std::ranges::find_if(folders, [&](const std::filesystem::path& folder) {
      return std::filesystem::exists(folder / file, ignored);
    });
    const std::filesystem::path header = holder == folders.end() ? file : *holder / file;
    const auto is_header = [&](const std::filesystem::path& it) {
      return is_same_file(it, header);
    };
    if (includes_.find(command.file, folders, is_header)) return flags;
  }
  return std::nullopt;
}

std::optional<BuildFlags> CompileCommands::flags_near(const std::filesystem::path& file) const {
  const auto nearness = [&](const CompileCommand& command) {
    const auto shared = std::ranges::mismatch(file.native(), command.file.native());
    return std::pair(is_for_cuda(command), shared.in1 - file.native().begin());
  };
  const auto nearest = std::ranges::max_element(commands_, {}, nearness);
  return nearest == commands_.end() ? std::nullopt : std::optional(flags_of(*nearest));
}

}  // namespace atomcheck::scan
