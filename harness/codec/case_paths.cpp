#include "codec/case_paths.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "codec/nvcc_flags.h"
#include "support/error.h"

namespace atomcheck::codec {
namespace {

namespace fs = std::filesystem;

fs::path without_links(const fs::path& path) {
  std::error_code failure;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), failure);
  return failure ? fs::absolute(path) : resolved;
}

fs::path joined(const fs::path& folder, const fs::path& relative) {
  const fs::path path = (folder / relative).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

bool is_stored_path(const fs::path& path) {
  return !path.empty() && (*path.begin() == "." || *path.begin() == "..");
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// A stored path in two parts, of which the second exists under the root.
struct RootedPath {
  fs::path head;
  fs::path tail;
};

std::optional<RootedPath> find_under(const fs::path& root, const fs::path& stored) {
  fs::path head;
  for (const fs::path& part : stored) {
    const fs::path tail = stored.lexically_relative(head);
    if (part != "." && part != ".." && is_there(root / tail)) return RootedPath{head, tail};
    head /= part;
  }
  return std::nullopt;
}

void restore_under_root(Subject& subject, const fs::path& folder, const fs::path& root) {
  // The folder that was to the case what the root is now.
  std::optional<fs::path> old_root;
  if (is_stored_path(subject.header)) {
    const std::optional<RootedPath> header = find_under(root, subject.header);
    if (!header) {
      throw UserError(fmt::format("its header {} is not under {}; give --root the folder with it",
                                  subject.header.string(), root.string()));
    }
    old_root = header->head;
  }
  // Deep enough that no ".." is lost at the top, however near to it the case now lies.
  fs::path depth = "/";
  for (int level = 0; level < 64; ++level) depth /= "_";

  change_paths(subject, [&](const std::string& stored) -> std::string {
    if (!is_stored_path(stored)) return stored;
    if (old_root) {
      const fs::path from_root = joined(depth, stored).lexically_relative(joined(depth, *old_root));
      if (is_there(joined(root, from_root))) return joined(root, from_root);
    }
    const std::optional<RootedPath> found = find_under(root, stored);
    return found ? root / found->tail : joined(folder, stored);
  });
}

}  // namespace

void change_paths(Subject& subject, const std::function<std::string(const std::string&)>& change) {
  subject.header = change(subject.header);
  for (std::string& include : subject.includes) include = change(include);
  subject.flags = map_paths(subject.flags, change);
}

fs::path path_near(const fs::path& path, const fs::path& folder) {
  if (!path.is_absolute()) return path;
  fs::path below = path.lexically_relative(folder);
  if (!below.native().starts_with("..")) return below;
  const fs::path around = without_links(path).lexically_relative(without_links(folder));
  const auto steps_up = std::ranges::count(around, fs::path(".."));
  const bool passes_root = steps_up + 1 >= std::ranges::distance(without_links(folder));
  return passes_root || steps_up > 2 ? path : around;
}

void store_paths(Subject& subject, const fs::path& file) {
  const fs::path folder = without_links(file).parent_path();
  change_paths(subject, [&](const fs::path& path) -> std::string {
    if (!path.is_absolute()) return path;
    const fs::path relative =
        joined(without_links(path.parent_path()), path.filename()).lexically_relative(folder);
    return is_stored_path(relative) ? relative : "." / relative;
  });
}

void restore_paths(Subject& subject, const fs::path& file, const fs::path& root) {
  const fs::path folder = without_links(file).parent_path();
  if (!root.empty()) {
    restore_under_root(subject, folder, without_links(root));
    return;
  }
  change_paths(subject, [&](const std::string& stored) {
    return is_stored_path(stored) ? joined(folder, stored).string() : stored;
  });
}

}  // namespace atomcheck::codec
