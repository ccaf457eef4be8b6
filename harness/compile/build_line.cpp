#include "compile/build_line.h"

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "support/text.h"

namespace atomcheck::compile {
namespace {

// Each list has a blank on both sides of each word.
constexpr std::string_view dropped_options =
    " -c --compile -o -ptx --ptx -cubin --cubin -fatbin --fatbin -E --preprocess -shared --shared"
    " -M -MM -MD -MMD -MP -MF -MT --generate-dependencies-with-compile"
    " --generate-nonsystem-dependencies-with-compile --generate-dependency-targets"
    " -arch -code -gencode -Xptxas -Xlinker -dlto --dlink-time-opt --lto --ltoir -gen-opt-lto"
    " --gen-opt-lto -dlink --device-link --lib --link -r --relocatable-link -run --run"
    " -w --disable-warnings -v --verbose -dryrun --dryrun -keep --keep -save-temps --save-temps"
    " --generate-line-info -res-usage --resource-usage -src-in-ptx --source-in-ptx ";

// The value follows an "=", or is the next word.
constexpr std::string_view dropped_options_with_value =
    " -L --library-path -l --library -Xnvlink --nvlink-options -Xfatbin --fatbin-options"
    " -Xarchive --archive-options -cudart --cudart -cudadevrt --cudadevrt -t --threads -x --x"
    " -odir --output-directory -keep-dir --keep-dir -time --time -split-compile --split-compile"
    " -compress-mode --compress-mode ";

bool is_among(std::string_view list, std::string_view word) {
  return contains(list, ' ' + std::string(word) + ' ');
}

// -lineinfo, -lto and -lib go with the libraries.
bool is_for_linker(std::string_view word) {
  return word.starts_with("-Wl,") || word.starts_with("-L") ||
         (word.starts_with("-l") && !word.starts_with("-ldir"));
}

bool names_compiler_or_input(const std::filesystem::path& word) {
  if (word.native().starts_with('-')) return false;
  return word.filename() == "nvcc" ||
         is_among(" .cu .cpp .cc .o .a .so ", word.extension().native());
}

bool is_dropped(std::string_view word) {
  const bool counts_threads =
      word.starts_with("-t") && word.find_first_not_of("0123456789", 2) == std::string_view::npos;
  return is_among(dropped_options, word) ||
         is_among(dropped_options_with_value, word.substr(0, word.find('='))) || counts_threads ||
         is_for_linker(word) || names_compiler_or_input(word);
}

bool affects_preprocessor(std::string_view word) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"-D", "-U", "-I", "-isystem", "-f", "-O", "-std"},
      [&](std::string_view start) { return word.starts_with(start); });
}

}  // namespace

std::vector<codec::Flag> flags_that_matter(const std::vector<codec::Flag>& flags) {
  std::vector<codec::Flag> kept;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    if (is_among(dropped_options_with_value, flags[at].option)) {
      ++at;
    } else if (!is_dropped(flags[at].option)) {
      kept.push_back(flags[at]);
    }
  }
  return kept;
}

// nvcc splits the value at commas, and then its shell splits it at blanks.
std::vector<std::string> host_flags_that_matter(const std::string& value) {
  std::vector<std::string> kept;
  bool is_linkers = false;  // the commas of -Wl,-rpath,DIR do not end it
  for (const std::string& part : split_lists({value})) {
    bool follows_comma = true;
    for (std::string& word : codec::split_command_line(part)) {
      const bool goes_on = is_linkers && follows_comma && !affects_preprocessor(word);
      is_linkers = goes_on || word == "-Wl" || word == "-Wl\\";
      follows_comma = false;
      const bool writes_dependencies = word == "-MD" || word == "-MMD" || word == "-MP";
      if (!is_linkers && !writes_dependencies) kept.push_back(std::move(word));
    }
  }
  return kept;
}

}  // namespace atomcheck::compile
