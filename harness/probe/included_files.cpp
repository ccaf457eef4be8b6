#include "probe/included_files.h"

#include <algorithm>
#include <iomanip>
#include <set>
#include <sstream>

#include "codec/nvcc_flags.h"
#include "probe/probe_source.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

namespace fs = std::filesystem;

struct Inclusion {
  fs::path file;
  std::size_t depth = 0;
  bool system = false;
};

// A marker reads: # LINE "FILE" FLAGS, where 1 enters a file, 2 returns, and 3 is a system header.
std::vector<Inclusion> inclusions_in(std::string_view preprocessed) {
  std::vector<Inclusion> inclusions;
  std::size_t depth = 0;
  for (const std::string_view line : lines_of(preprocessed)) {
    if (!line.starts_with("# ")) continue;
    const std::string_view flags = line.substr(line.rfind('"') + 1);
    if (flags.starts_with(" 2") && depth > 0) --depth;
    if (!flags.starts_with(" 1")) continue;
    std::string file;
    std::istringstream(std::string(line.substr(line.find('"')))) >> std::quoted(file);
    ++depth;
    if (file.starts_with('<')) continue;
    inclusions.push_back({fs::absolute(file).lexically_normal(), depth, contains(flags, "3")});
  }
  return inclusions;
}

// CUDA's include folder, and the system folders that the user did not name.
std::vector<std::string> toolchain_folders(const std::vector<Inclusion>& inclusions,
                                           const Subject& subject) {
  std::vector<std::string> named;
  for (const codec::Flag& flag : codec::parse_flags(subject.flags)) {
    if (flag.names_folder()) named.push_back(flag.value);
  }
  std::set<fs::path> sorted;
  for (const Inclusion& inclusion : inclusions) {
    const bool cuda = inclusion.file.filename() == "cuda_runtime.h";
    if (cuda || (inclusion.system && !is_under_any(inclusion.file, named))) {
      sorted.insert(inclusion.file.parent_path());
    }
  }
  std::vector<std::string> folders{std::string(probe_folder)};
  for (const fs::path& folder : sorted) {
    const bool holds_header = subject.header.is_absolute() && is_under(subject.header, folder) &&
                              !fs::exists(folder / "cuda_runtime.h");
    if (!holds_header && !is_under_any(folder, folders)) folders.push_back(folder);
  }
  return folders;
}

std::vector<std::string> own_files(const std::vector<Inclusion>& inclusions, const Subject& subject,
                                   const std::vector<std::string>& toolchain) {
  const std::string ending = ("/" / subject.header).lexically_normal();
  const auto is_header = [&](const Inclusion& it) { return it.file.string().ends_with(ending); };
  // A name may match deeper files too, as "atomic" does in "cuda/std/atomic".
  const auto header = std::ranges::min_element(
      inclusions, {}, [&](const Inclusion& it) { return std::pair(!is_header(it), it.depth); });
  if (header == inclusions.end() || !is_header(*header)) return {};

  const bool vendors = is_under_any(header->file, toolchain);
  const std::string text = text_if_present(header->file);
  std::set<std::string> own{header->file};
  bool inside = false;
  for (auto it = inclusions.begin(); it != inclusions.end(); ++it) {
    inside = it == header || (inside && it->depth > header->depth);
    if (!is_under(it->file, header->file.parent_path())) continue;
    if (!vendors && is_under_any(it->file, toolchain)) continue;
    // A guarded file that came earlier leaves no second marker.
    if (inside || contains(text, it->file.filename().string() + '"')) own.insert(it->file);
  }
  return {own.begin(), own.end()};
}

}  // namespace

bool IncludedFiles::has(std::string_view filename) const {
  const std::string ending = '/' + std::string(filename);
  return std::ranges::any_of(all, [&](const std::string& file) { return file.ends_with(ending); });
}

IncludedFiles included_files(std::string_view preprocessed, const Subject& subject) {
  const std::vector<Inclusion> inclusions = inclusions_in(preprocessed);
  std::set<std::string> all;
  for (const Inclusion& inclusion : inclusions) all.insert(inclusion.file);

  IncludedFiles files{.all{all.begin(), all.end()},
                      .toolchain_directories = toolchain_folders(inclusions, subject)};
  files.headers_own = own_files(inclusions, subject, files.toolchain_directories);
  for (const std::string& file : files.all) {
    if (!is_under_any(file, files.toolchain_directories)) files.users.push_back(file);
  }
  return files;
}

bool is_under(const fs::path& file, const fs::path& folder) {
  return file.lexically_normal().string().starts_with((folder / "").lexically_normal().string());
}

bool is_under_any(const fs::path& file, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return is_under(file, folder); });
}

std::string text_if_present(const fs::path& file) {
  std::error_code ignored;
  return file.is_absolute() && fs::is_regular_file(file, ignored) ? read_file(file) : "";
}

}  // namespace atomcheck::probe
