#include "manifest/source_paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/nvcc_flags.h"
#include "manifest/target_list.h"
#include "model/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

namespace fs = std::filesystem;

// Links are kept, since they decide where quoted includes look, unless a ".." must pass one.
fs::path absolute_from(const fs::path& base, const fs::path& path) {
  fs::path result;
  std::error_code ignored;
  for (const fs::path& part : fs::absolute(base / path)) {
    if (part == "..") {
      const bool linked = fs::is_symlink(result, ignored);
      result = (linked ? fs::weakly_canonical(result, ignored) : result).parent_path();
    } else if (!part.empty() && part != ".") {
      result /= part;
    }
  }
  return result;
}

// Otherwise it may be a header of the toolkit, the system or our library, which only the compiler
// can find.
bool is_obvious_path(const fs::path& name, const fs::path& base) {
  const fs::path first = *name.begin();
  if (name.is_absolute() || first == "." || first == "..") return true;
  if (first == "atomcheck") return false;
  if (!name.has_parent_path()) return name.extension() == ".cuh" || name.extension() == ".cu";
  std::error_code ignored;
  return name.has_extension() && fs::is_directory(base / first, ignored);
}

std::string locate_header(std::string name, const fs::path& base,
                          const std::vector<codec::Flag>& flags, Headers headers) {
  if (name.size() > 2 && name.starts_with('<') && name.ends_with('>')) {
    name = name.substr(1, name.size() - 2);
  }
  if (name.empty()) throw UserError("a header's name is empty; name the file to include");

  std::vector<fs::path> places{absolute_from(base, name)};
  for (const std::string_view option : {"-I", "-isystem"}) {
    for (const codec::Flag& flag : flags) {
      if (flag.option == option) places.push_back(absolute_from(flag.value, name));
    }
  }
  std::error_code ignored;
  for (const fs::path& place : places) {
    if (fs::is_regular_file(place, ignored)) return place;
  }
  if (fs::exists(places.front(), ignored)) {
    throw UserError(fmt::format("{} is not a file; name a header", places.front().string()));
  }
  if (!is_obvious_path(name, base)) return name;
  if (headers == Headers::optional) return places.front();
  throw UserError(
      fmt::format("the header {} does not exist; check its path, or give its folder with -I",
                  places.front().string()));
}

// nvcc reads "-I a,b" as two folders, but a folder's own name may hold a comma too.
std::vector<codec::Flag> with_absolute_folders(const std::vector<codec::Flag>& flags,
                                               const fs::path& base) {
  std::vector<codec::Flag> result;
  for (const codec::Flag& flag : flags) {
    if (!flag.names_path()) {
      result.push_back(flag);
      continue;
    }
    std::error_code ignored;
    const bool whole = fs::exists(base / flag.value, ignored);
    for (const std::string& path : whole ? std::vector{flag.value} : split_lists({flag.value})) {
      result.push_back(
          {flag.option, flag.names_folder() ? absolute_from(base, path).string() : path});
    }
  }
  return result;
}

// The virtual architecture decides what the PTX is.
std::string target_of_gencode(const std::string& value) {
  for (const std::string& part : split_lists({value})) {
    if (part.starts_with("arch=")) return part.substr(5);
  }
  throw UserError(
      fmt::format("-gencode {} names no target; write it like arch=compute_61,code=sm_61", value));
}

}  // namespace

std::vector<std::string> with_options_files(const std::vector<std::string>& words,
                                            const fs::path& base) {
  std::vector<std::string> result;
  for (const codec::Flag& flag : codec::parse_flags(words)) {
    if (flag.option != "-optf") {
      std::ranges::move(codec::words_of({flag}), std::back_inserter(result));
      continue;
    }
    for (const std::string& file : split_lists({flag.value})) {
      const std::string text = read_file(base / file);
      std::ranges::move(codec::split_command_line(without_bom(text)), std::back_inserter(result));
    }
  }
  return result;
}

std::vector<Arch> targets_among(const std::vector<std::string>& flags,
                                const std::vector<std::string>& listed) {
  std::vector<std::string> words = listed;
  for (const codec::Flag& flag : codec::parse_flags(flags)) {
    if (flag.option == "-gencode") words.push_back(target_of_gencode(flag.value));
    if (flag.option != "-arch") continue;
    if (flag.value != "native" && !flag.value.starts_with("all")) {
      words.push_back(flag.value);
    } else if (listed.empty()) {
      throw UserError(
          fmt::format("the nvcc flag -arch={} names no target; drop it, and use --arch native or "
                      "a list like --arch sm_61,sm_86",
                      flag.value));
    }
  }
  std::vector<Arch> archs;
  for (const std::string& word : target_words(words)) {
    const Arch arch = parse_arch(word);
    if (std::ranges::find(archs, arch) == archs.end()) archs.push_back(arch);
  }
  return archs;
}

std::vector<std::string> resolve_flags(const std::vector<std::string>& words, const fs::path& base,
                                       Headers headers) {
  std::vector<codec::Flag> flags =
      with_absolute_folders(codec::parse_flags(with_options_files(words, base)), base);
  std::erase_if(flags, [](const codec::Flag& flag) {
    return flag.option == "-arch" || flag.option == "-code" || flag.option == "-gencode";
  });
  for (codec::Flag& flag : flags) {
    if (flag.option == "-include") flag.value = locate_header(flag.value, base, flags, headers);
  }
  return codec::words_of(flags);
}

void resolve_sources(const SubjectSpec& spec, const fs::path& base, Subject& subject) {
  if (spec.header.empty()) throw UserError("a subject needs a header: the file with the atomic");
  subject.archs = targets_among(with_options_files(spec.flags, base), spec.archs);
  subject.flags = resolve_flags(spec.flags, base, spec.headers);
  const std::vector<codec::Flag> flags = codec::parse_flags(subject.flags);
  subject.header = locate_header(spec.header, base, flags, spec.headers);
  for (const std::string& name : spec.includes) {
    subject.includes.push_back(locate_header(name, base, flags, spec.headers));
  }
}

}  // namespace atomcheck::manifest
