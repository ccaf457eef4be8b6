#include "compile/library_headers.h"

#include "compile/built_in.h"

namespace atomcheck::compile {
namespace {

std::filesystem::path find_library_headers() {
  std::error_code ignored;
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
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

}  // namespace atomcheck::compile
