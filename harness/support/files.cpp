#include "support/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace atomcheck {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& file, std::error_code cause) {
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
  std::string pattern = (fs::temp_directory_path() / "atomcheck-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) fail_to_write(pattern, {errno, std::generic_category()});
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace atomcheck
