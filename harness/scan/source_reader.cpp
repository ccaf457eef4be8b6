#include "scan/source_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/nvcc_flags.h"
#include "model/names.h"
#include "probe/included_files.h"
#include "scan/declarations.h"
#include "scan/reach.h"
#include "scan/setting.h"
#include "scan/type_text.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

constexpr std::size_t most_includers_tried = 3;
constexpr std::size_t most_parameters_of_an_update = 6;
const Arch arch_with_all_atomics{90};

std::string standard_of(const Subject& setting) {
  std::string standard = "c++17";
  for (const codec::Flag& flag : codec::parse_flags(setting.flags)) {
    if (flag.option == "-std") standard = flag.value;
  }
  return standard;
}

// The preprocessed lines that came from this file.
std::string own_lines(std::string_view preprocessed, const std::filesystem::path& file) {
  const std::string marker = '/' + file.filename().string() + '"';
  std::string lines;
  bool is_own = false;
  for (const std::string_view line : lines_of(preprocessed)) {
    if (line.starts_with("# ")) is_own = contains(line, marker);
    if (is_own) lines.append(line).append("\n");
  }
  return lines;
}

// The likeliest switch among the conditions before a line.
std::string macro_guarding(std::string_view text, std::uint32_t line) {
  const std::vector<std::string_view> lines = lines_of(text);
  for (std::size_t at = 0; at < std::min<std::size_t>(line, lines.size()); ++at) {
    const std::vector<std::string_view> words = words_in(lines[at]);
    const bool is_condition = trim(lines[at]).starts_with('#') && !words.empty() &&
                              (words.front() == "if" || words.front() == "ifdef");
    const auto macro = std::ranges::find_if(words, [](std::string_view word) {
      return !word.starts_with("__") && !word.ends_with("VERSION") &&
             (contains(word, "CUDA") || contains(word, "GPU"));
    });
    if (is_condition && macro != words.end()) return std::string(*macro);
  }
  return "MACRO";
}

bool may_be_an_update(const DeclaredFunction& declared) {
  const Function& function = declared.function;
  if (function.template_parameters.empty()) {
    return std::holds_alternative<std::vector<Candidate>>(candidates_for({.function = function}));
  }
  const auto is_cell = [](const Parameter& it) { return passed_type(it.type).is_writable(); };
  return !function.is_kernel && function.parameters.size() <= most_parameters_of_an_update &&
         (function.receiver > Receiver::plain || std::ranges::any_of(function.parameters, is_cell));
}

class SourceReader {
 public:
  SourceReader(const std::filesystem::path& file, const Tree& tree, const ReadingOptions& options)
      : file_(file), text_(probe::text_if_present(file)), tree_(tree), options_(options) {}

  Source read() {
    Source source = read_alone();
    const bool is_settled = !source.functions.empty() && !source.archs.empty();
    if (!is_settled && is_header(file_) && !lacks_a_file_ && !is_quiet(source)) {
      std::vector<std::filesystem::path> includers = tree_.includers_of(file_);
      includers.resize(std::min(includers.size(), most_includers_tried));
      for (const std::filesystem::path& includer : includers) {
        Setting setting(includer, tree_, options_);
        Source other = read_through(setting);
        // The includer may need a library that is missing here, and that the header does not.
        if (source.archs.empty() && other.archs.empty() && setting.lacks_a_file()) {
          Setting own(file_, tree_, options_);
          if (own.settle_after_includes_of(includer, own.archs().back())) other = read_through(own);
        }
        if (!other.archs.empty() && (source.archs.empty() || !other.functions.empty())) {
          source = std::move(other);
          if (!source.functions.empty()) break;
        }
      }
    }
    if (source.functions.empty() && !source.obstacle && !is_quiet(source)) {
      source.obstacle_line = first_line_with_atomic(text_);
      source.obstacle = {"with these flags, no device function in it has its atomics",
                         "-- -D" + macro_guarding(text_, source.obstacle_line)};
    }
    return source;
  }

 private:
  // It compiles, and nothing suggests that more is to be found.
  bool is_quiet(const Source& source) const {
    return !source.obstacle && first_line_with_atomic(text_) == 0;
  }

  // Most files have their atomics in kernels, and then need not be compiled.
  Source read_alone() {
    Setting setting(file_, tree_, options_);
    if (const Arch arch = setting.archs().back(); setting.preprocess(arch)) {
      Source source{.file = file_, .setting = setting.subject()};
      add_functions(source, setting, arch);
      const bool may_have_more =
          contains(text_, "__CUDA_ARCH__") || (is_header(file_) && source.functions.empty());
      if (!may_have_more && std::ranges::none_of(source.functions, may_be_an_update)) {
        source.archs = setting.archs();
        return source;
      }
    }
    return read_through(setting);
  }

  Source read_through(Setting& setting) {
    Source source{.file = file_};
    std::vector<Arch> archs = setting.archs();
    const bool has_spare = !setting.has_chosen_archs() && options_.tools.targets.contains(90);
    if (!setting.settle(archs.back())) {
      note_obstacle(source, setting, "it does not compile");
      lacks_a_file_ = setting.lacks_a_file();
      if (lacks_a_file_ || !has_spare || !mentions_later_atomics()) return source;
    }
    if (has_spare && mentions_later_atomics()) archs.push_back(arch_with_all_atomics);
    // The latest of the usual targets goes first, since it has been compiled already.
    std::rotate(archs.begin(), archs.begin() + std::ssize(setting.archs()) - 1, archs.end());
    for (const Arch& arch : archs) {
      const bool is_spare = has_spare && arch == arch_with_all_atomics;
      if (!setting.compile(arch)) {
        if (!is_spare && !source.obstacle) {
          note_obstacle(source, setting, "it does not compile for " + name_of(arch));
        }
        continue;
      }
      if (is_spare) source.spare_arch = arch;
      if (!is_spare) source.archs.push_back(arch);
      add_functions(source, setting, arch);
    }
    std::ranges::sort(source.archs);
    source.setting = setting.subject();
    return source;
  }

  bool mentions_later_atomics() const {
    return std::ranges::any_of(
        std::initializer_list<std::string_view>{">= 900", ">=900", "< 900", "<900", "sm_90",
                                                "SM_90", "SM90", "float2", "float4", "b128"},
        [&](std::string_view hint) { return contains(text_, hint); });
  }

  void note_obstacle(Source& source, const Setting& setting, const std::string& what) const {
    source.obstacle = {fmt::format("{}: {}", what, setting.first_error()),
                       setting.lacks_a_file() ? "--compile-commands, or -- -I FOLDER"
                                              : "--compile-commands, --include, or flags after --"};
    source.obstacle_line = std::max(first_line_with_atomic(text_), 1U);
  }

  // A file that reads the same for another target is not parsed again.
  void add_functions(Source& source, const Setting& setting, const Arch& arch) {
    const std::string& preprocessed = setting.build().preprocessed;
    const std::string key = fmt::format("{} {} {}", setting.subject().header.string(),
                                        setting.has_prelude(), own_lines(preprocessed, file_));
    const auto [entry, is_new] = parsed_.try_emplace(key);
    if (is_new) {
      entry->second = &options_.declarations->declarations_in(
          preprocessed, standard_of(setting.subject()), setting.files().toolchain_directories);
    }
    const Declarations& parsed = *entry->second;
    source.number_classes.insert(parsed.number_classes.begin(), parsed.number_classes.end());
    std::map<std::string, std::size_t> earlier;
    for (std::size_t at = 0; at < source.functions.size(); ++at) {
      earlier.emplace(signature_of(source.functions[at].function), at);
    }
    for (const Function& function : parsed.functions) {
      if (!is_same_file(function.file, file_)) continue;
      // Templates that differ only in their conditions have one signature.
      const auto same_line = std::ranges::find_if(source.functions, [&](const auto& it) {
        return it.function.line == function.line &&
               signature_of(it.function) == signature_of(function);
      });
      const auto same = earlier.find(signature_of(function));
      if (same_line != source.functions.end()) {
        same_line->archs.insert(arch);
      } else if (same != earlier.end()) {
        source.functions[same->second].archs.insert(arch);
      } else {
        source.functions.push_back({function, {arch}});
      }
    }
  }

  const std::filesystem::path& file_;
  std::string text_;
  const Tree& tree_;
  const ReadingOptions& options_;
  std::map<std::string, const Declarations*> parsed_;
  bool lacks_a_file_ = false;
};

}  // namespace

Source read_source(const std::filesystem::path& file, const Tree& tree,
                   const ReadingOptions& options) {
  try {
    return SourceReader(file, tree, options).read();
  } catch (const UserError& error) {
    return {.file = file, .obstacle = Obstacle{error.what(), ""}, .obstacle_line = 1};
  }
}

std::optional<Usage> usage_in(const std::filesystem::path& file, const Tree& tree,
                              const ReadingOptions& options) {
  try {
    Setting setting(file, tree, options);
    if (!setting.settle(setting.archs().back())) return std::nullopt;
    return Usage{setting.subject(), uses_in(setting.build().ptx)};
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace atomcheck::scan
