#include "compile/installation.h"

#include "compile/built_in.h"

namespace atomcheck::compile {
namespace {

std::filesystem::path install_prefix() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

std::filesystem::path find_library_headers() {
  std::error_code ignored;
  const std::filesystem::path prefix = install_prefix();
  for (const std::filesystem::path& folder : {prefix / "include", prefix / "atomics/include",
                                              std::filesystem::path(built_in::library_headers)}) {
    if (std::filesystem::exists(folder / "atomcheck/atomics.cuh", ignored)) return folder;
  }
  return {};
}

}  // namespace

const std::filesystem::path& library_headers() {
  static const std::filesystem::path folder = find_library_headers();
  return folder;
}

std::filesystem::path python_packages() {
  std::error_code ignored;
  const std::filesystem::path prefix = install_prefix();
  return std::filesystem::exists(prefix / "__init__.py", ignored) ? prefix.parent_path() : "";
}

}  // namespace atomcheck::compile
