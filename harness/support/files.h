// Whole-file reads and writes. Failures are UserErrors that name the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace atomcheck {

inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 30;

std::string read_file(const std::filesystem::path& file, std::uintmax_t limit = max_file_bytes);

// Makes the parent folders. Readers see the old file or the whole new one, never a part.
void write_file(const std::filesystem::path& file, std::string_view content);

// A fresh folder, removed with all that it holds.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Removes every TemporaryDirectory and ends the process, whatever its other threads are doing.
[[noreturn]] void exit_without_unwinding(int code);

}  // namespace atomcheck
