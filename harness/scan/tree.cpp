#include "scan/tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "probe/include_graph.h"
#include "support/error.h"
#include "support/stop.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

namespace fs = std::filesystem;

std::string lower_extension(const fs::path& file) {
  std::string extension = file.extension();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension;
}

bool is_cuda_source(const fs::path& file) {
  return lower_extension(file) == ".cu" || lower_extension(file.stem()) == ".cu";
}

// Hidden folders hold version control and tool chains; CMake's holds its own test programs.
bool is_passed_over(const fs::path& folder) {
  const std::string name = folder.filename();
  return name.starts_with('.') || name == "CMakeFiles";
}

void add_folder(const fs::path& folder, std::set<fs::path>& files) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    throw_if_stopped();
    std::error_code ignored;
    if (is_passed_over(entry->path())) {
      entry.disable_recursion_pending();
    } else if (is_header(entry->path()) || is_cuda_source(entry->path())) {
      if (entry->is_regular_file(ignored)) files.insert(entry->path());
    }
  }
  if (error) {
    throw UserError(fmt::format("cannot read all of {}: {}", folder.string(), error.message()));
  }
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool ends_with_name(const fs::path& file, const std::string& name) {
  return file.native().ends_with('/' + fs::path(name).lexically_normal().string());
}

std::size_t common_length(const fs::path& left, const fs::path& right) {
  return std::ranges::mismatch(left.native(), right.native()).in1 - left.native().begin();
}

}  // namespace

bool is_header(const fs::path& file) {
  return contains(" .cuh .h .hh .hpp .hxx .h++ .inl .inc .ipp .tcc .tpp .cuinl ",
                  ' ' + lower_extension(file) + ' ');
}

bool is_same_file(const fs::path& left, const fs::path& right) {
  std::error_code ignored;
  return left.filename() == right.filename() &&
         (left == right || fs::equivalent(left, right, ignored));
}

fs::path normal_path(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Tree::Tree(const std::vector<fs::path>& paths) {
  std::set<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      add_folder(normal_path(path), files);
    } else if (is_file(path)) {
      files.insert(normal_path(path));
    } else {
      throw UserError(fmt::format("there is no file or folder {} to scan", path.string()));
    }
  }
  files_.assign(files.begin(), files.end());
}

std::optional<fs::path> Tree::root_for(const std::string& name, const fs::path& file) const {
  for (fs::path above = file.parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    for (const fs::path& root : {above, above / "include", above / "src"}) {
      if (is_file(root / name)) return root;
    }
  }
  const fs::path* nearest = nullptr;
  for (const fs::path& other : files_) {
    if (!ends_with_name(other, name)) continue;
    if (nearest == nullptr || common_length(other, file) > common_length(*nearest, file)) {
      nearest = &other;
    }
  }
  if (nearest == nullptr) return std::nullopt;
  const std::size_t tail = fs::path(name).lexically_normal().native().size() + 1;
  return nearest->native().substr(0, nearest->native().size() - tail);
}

std::vector<fs::path> Tree::includers_of(const fs::path& header) const {
  std::set<fs::path> others(files_.begin(), files_.end());
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(header.parent_path(), ignored)) {
    if (is_header(entry) || is_cuda_source(entry)) others.insert(entry);
  }
  others.erase(header);

  probe::IncludeGraph graph;
  std::vector<fs::path> found{header};
  for (std::size_t next = 0; next < found.size(); ++next) {
    throw_if_stopped();
    const fs::path included = found[next];
    const auto first_new = std::ssize(found);
    std::erase_if(others, [&](const fs::path& other) {
      const bool includes = std::ranges::any_of(graph.names_in(other), [&](const auto& name) {
        if (!name.ends_with(included.filename().native())) return false;
        return ends_with_name(included, name) ||
               (other.parent_path() / name).lexically_normal() == included;
      });
      if (includes) found.push_back(other);
      return includes;
    });
    // A header is the cheaper one to compile.
    std::stable_partition(found.begin() + first_new, found.end(), is_header);
  }
  found.erase(found.begin());
  return found;
}

}  // namespace atomcheck::scan
