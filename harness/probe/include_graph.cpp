#include "probe/include_graph.h"

#include <set>

#include "codec/nvcc_flags.h"
#include "probe/included_files.h"
#include "support/text.h"

namespace atomcheck::probe {
namespace {

using Path = IncludeGraph::Path;

std::optional<Path> look_up(const Path& name, const Path& beside,
                            const std::vector<Path>& folders) {
  std::error_code ignored;
  for (std::size_t at = 0; at <= folders.size(); ++at) {
    const Path file = (at == 0 ? beside : folders[at - 1]) / name;
    if (file.is_absolute() && is_regular_file(file, ignored)) return file.lexically_normal();
  }
  return std::nullopt;
}

}  // namespace

const std::vector<std::string>& IncludeGraph::names_in(const Path& file) {
  const auto [entry, is_new] = names_.try_emplace(file);
  if (!is_new) return entry->second;
  const std::string text = text_if_present(file);
  for (const std::string_view whole : lines_of(without_bom(text))) {
    const std::string_view line = trim(whole);
    if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) continue;
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close = line.find_first_of("\">", open + 1);
    if (open == std::string_view::npos || close == std::string_view::npos) continue;
    entry->second.emplace_back(line.substr(open + 1, close - open - 1));
  }
  return entry->second;
}

std::optional<Path> IncludeGraph::find(const Path& from, const std::vector<Path>& folders,
                                       const std::function<bool(const Path&)>& is_wanted) {
  // A folder that links to itself gives ever longer paths to one file.
  std::set<Path> seen;
  std::vector<Path> queue{from};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    Path file = queue[next];
    if (is_wanted(file)) return file;
    for (const std::string& name : names_in(file)) {
      const std::optional<Path> found = look_up(name, file.parent_path(), folders);
      std::error_code ignored;
      if (found && seen.insert(canonical(*found, ignored)).second) queue.push_back(*found);
    }
  }
  return std::nullopt;
}

std::optional<Path> IncludeGraph::file_named(const std::string& name, const Subject& subject) {
  const std::vector<Path> folders = folders_among(subject.flags);
  std::vector<Path> starts{subject.header};
  starts.insert(starts.end(), subject.includes.begin(), subject.includes.end());
  for (const Path& start : starts) {
    const std::optional<Path> file = look_up(start, {}, folders);
    if (!file) continue;
    const auto has_name = [&](const Path& it) { return it.filename() == name; };
    if (std::optional<Path> found = find(*file, folders, has_name)) return found;
  }
  return std::nullopt;
}

std::vector<Path> folders_among(const std::vector<std::string>& flags) {
  std::vector<Path> folders;
  for (const codec::Flag& flag : codec::parse_flags(flags)) {
    if (flag.names_folder()) folders.emplace_back(flag.value);
  }
  return folders;
}

}  // namespace atomcheck::probe
