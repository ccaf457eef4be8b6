#include "support/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>

#include "support/error.h"

namespace atomcheck {
namespace {

namespace fs = std::filesystem;

// The temporary folders that exist, for a process that has to end without unwinding.
struct TemporaryFolders {
  std::mutex mutex;
  std::set<fs::path> paths;
};

TemporaryFolders& temporary_folders() {
  static TemporaryFolders folders;
  return folders;
}

fs::path temporary_root() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

[[noreturn]] void fail_to_use_temporary_root(std::error_code cause) {
  throw UserError(
      fmt::format("cannot write temporary files in {}: {}; set TMPDIR to a folder that has room",
                  temporary_root().string(), cause.message()));
}

bool is_temporary(const fs::path& file) {
  const std::scoped_lock lock(temporary_folders().mutex);
  return temporary_folders().paths.contains(file.parent_path());
}

[[noreturn]] void fail_to_write(const fs::path& file, std::error_code cause) {
  if (is_temporary(file)) fail_to_use_temporary_root(cause);
  const bool full = cause.value() == ENOSPC || cause.value() == EDQUOT;
  throw UserError(fmt::format("cannot write {}: {}; {}", file.string(), cause.message(),
                              full ? "free some disk space or choose another place"
                                   : "choose a place that you can write to"));
}

std::error_code write_in_place(const fs::path& file, std::string_view content) {
  std::ofstream stream(file, std::ios::binary);
  stream << content;
  stream.close();
  return stream ? std::error_code() : std::error_code(errno, std::generic_category());
}

}  // namespace

std::string read_file(const fs::path& file, std::uintmax_t limit) {
  std::error_code cause;
  const std::uintmax_t size = fs::file_size(file, cause);
  if (cause) throw UserError(fmt::format("cannot read {}: {}", file.string(), cause.message()));
  if (size > limit) {
    throw UserError(fmt::format("{} has {} bytes; the limit is {}", file.string(), size, limit));
  }
  std::string content(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(content.data(), static_cast<std::streamsize>(size))) {
    throw UserError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  }
  return content;
}

void write_file(const fs::path& file, std::string_view content) {
  std::error_code cause;
  // A rename would replace a link, a device or a pipe instead of writing to it.
  if (fs::is_symlink(file, cause) || fs::is_other(file, cause)) {
    if (const std::error_code failure = write_in_place(file, content)) fail_to_write(file, failure);
    return;
  }
  fs::create_directories(fs::absolute(file).parent_path(), cause);
  if (cause) fail_to_write(file, cause);

  static std::atomic<unsigned> drafts = 0;
  const fs::path draft = fmt::format("{}.{}-{}.part", file.string(), getpid(), drafts++);
  cause = write_in_place(draft, content);
  if (!cause) fs::rename(draft, file, cause);
  if (cause) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    fail_to_write(file, cause);
  }
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = fs::absolute(temporary_root() / "atomcheck-XXXXXX").string();
  const std::scoped_lock lock(temporary_folders().mutex);
  if (mkdtemp(pattern.data()) == nullptr) {
    fail_to_use_temporary_root({errno, std::generic_category()});
  }
  path_ = pattern;
  temporary_folders().paths.insert(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  const std::scoped_lock lock(temporary_folders().mutex);
  temporary_folders().paths.erase(path_);
}

void exit_without_unwinding(int code) {
  const std::scoped_lock lock(temporary_folders().mutex);
  std::error_code ignored;
  for (const fs::path& folder : temporary_folders().paths) fs::remove_all(folder, ignored);
  std::_Exit(code);
}

}  // namespace atomcheck
