#include "compile/nvcc_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "codec/nvcc_flags.h"
#include "compile/build_line.h"
#include "compile/installation.h"
#include "model/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

using codec::Flag;

// What a shell still reads between double quotes.
constexpr std::string_view active_in_quotes = "$`\"\\";

bool is_plain(std::string_view word) {
  return std::ranges::all_of(word, [](char letter) {
    return is_identifier_letter(letter) || contains("-+=,.:/", {&letter, 1});
  });
}

std::vector<Flag> flags_in_environment(const char* variable) {
  std::istringstream text(environment_value(variable));
  std::vector<std::string> words;
  for (std::string word; text >> std::quoted(word);) {
    // An activated conda environment names its own host compiler, or none at all.
    if (word != "-ccbin=") words.push_back(word);
  }
  std::vector<Flag> flags = codec::parse_flags(words);
  std::erase_if(flags, [](const Flag& flag) { return flag.option == "-ccbin"; });
  return flags;
}

std::vector<Flag> all_flags(const Subject& subject) {
  std::vector<Flag> flags = flags_in_environment("NVCC_PREPEND_FLAGS");
  std::ranges::move(codec::parse_flags(subject.flags), std::back_inserter(flags));
  std::ranges::move(flags_in_environment("NVCC_APPEND_FLAGS"), std::back_inserter(flags));
  return flags_that_matter(flags);
}

void add_to_response(NvccOptions& options, std::string_view word) {
  for (const char letter : word) {
    if (contains(" \t\r\n\"'\\", {&letter, 1})) options.response += '\\';
    options.response += letter;
  }
  options.response += '\n';
}

// nvcc reads "A=1,B" as two macros. Any other comma belongs to the macro's text.
std::vector<std::string> macros_in(std::string value) {
  std::vector<std::string> parts = split_lists({value});
  const auto names_macro = [](const std::string& part) {
    const std::string name = part.substr(0, part.find('='));
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, is_identifier_letter);
  };
  const bool literal = value.find_first_of("\"'\\{") != std::string::npos;
  if (!literal && std::ranges::all_of(parts, names_macro)) return parts;
  for (std::size_t at = value.find("\\,"); at != std::string::npos; at = value.find("\\,", at)) {
    value.erase(at, 1);
  }
  return {value};
}

void add_flag(NvccOptions& options, const Flag& flag) {
  if (flag.names_folder()) {
    add_to_response(options, flag.option);
    add_to_response(options, flag.value);
  } else if (flag.option == "-D" || flag.option == "-U") {
    for (const std::string& name : macros_in(flag.value))
      add_to_response(options, flag.option + name);
  } else if (flag.option == "-Xcompiler") {
    for (const std::string& word : host_flags_that_matter(flag.value)) {
      add_to_response(options, word);
    }
  } else if (flag.option == "-dc" || flag.option == "--device-c") {
    options.arguments.emplace_back("-rdc=true");
  } else if (flag.option == "-optf") {
    throw UserError("an options file is not read here; give its flags themselves");
  } else {
    for (std::string word : codec::words_of({flag})) {
      // A list of options for another tool, as -Xcudafe takes, may have blanks for commas.
      const std::string& before = options.arguments.back();
      if (before == "-Xcudafe" || word.starts_with("-Xcudafe="))
        std::ranges::replace(word, ' ', ',');
      if (!is_plain(word)) {
        throw UserError(
            fmt::format("nvcc would hand the flag '{}' to a shell; write each flag as "
                        "a word of its own, with no quotes or special characters",
                        word));
      }
      options.arguments.push_back(word);
    }
  }
}

std::filesystem::path reachable_ccbin(const std::filesystem::path& ccbin,
                                      const std::filesystem::path& scratch) {
  if (ccbin.string().find_first_of(active_in_quotes) == std::string::npos) return ccbin;
  const std::filesystem::path link = scratch / "host";
  const bool folder = std::filesystem::is_directory(ccbin);
  std::filesystem::create_directory_symlink(folder ? ccbin : ccbin.parent_path(), link);
  return folder ? link : link / ccbin.filename();
}

}  // namespace

NvccOptions nvcc_options(const Toolchain& tools, const Subject& subject, const Arch& arch) {
  NvccOptions options{.arguments{"-arch=" + name_of(arch), "-Wno-deprecated-gpu-targets"},
                      .ccbin = tools.ccbin};
  bool debug = false;
  for (const Flag& flag : all_flags(subject)) {
    debug = debug || flag.option == "-G" || flag.option == "--device-debug";
    if (flag.option == "-ccbin") {
      if (!tools.ccbin_chosen) options.ccbin = flag.value;
    } else if (flag.option != "-include") {  // a line of the generated source
      add_flag(options, flag);
    }
  }
  // Last of all, so that the user's own copy comes first. It is no flag of the subject, which would
  // tie saved cases and prebuilt probes to this machine.
  if (!library_headers().empty()) {
    add_to_response(options, "-idirafter");
    add_to_response(options, library_headers().native());
  }
  if (!debug) options.arguments.emplace_back("-lineinfo");
  if (!is_plain(options.ccbin.filename().string())) {
    throw UserError(fmt::format("nvcc cannot run a host compiler named '{}'; use --ccbin",
                                options.ccbin.filename().string()));
  }
  return options;
}

std::vector<std::string> nvcc_command(const Toolchain& tools, const NvccOptions& options,
                                      const std::filesystem::path& scratch) {
  if (scratch.string().find_first_of(std::string(active_in_quotes) + ',') != std::string::npos) {
    throw UserError(fmt::format("nvcc cannot work in {}; set TMPDIR to a folder with a plain name",
                                scratch.parent_path().string()));
  }
  const std::filesystem::path response = scratch / "preprocessor-flags";
  write_file(response, options.response);

  std::vector<std::string> command{"env",
                                   "-u",
                                   "NVCC_PREPEND_FLAGS",
                                   "-u",
                                   "NVCC_APPEND_FLAGS",
                                   "LC_ALL=C",
                                   "TMPDIR=" + scratch.string(),
                                   tools.nvcc};
  if (!options.ccbin.empty()) {
    command.insert(command.end(), {"-ccbin", reachable_ccbin(options.ccbin, scratch)});
  }
  command.insert(command.end(), {"-Xcompiler", fmt::format(R"(\"@{}\")", response.string())});
  command.insert(command.end(), options.arguments.begin(), options.arguments.end());
  return command;
}

}  // namespace atomcheck::compile
