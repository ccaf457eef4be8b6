// A fuzzer's input, in the forms that the readers take.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "support/files.h"

namespace atomcheck::fuzzers {

// Each fuzzer defines this. Whatever it throws is a finding.
void read(std::string_view text);

inline std::filesystem::path as_file(std::string_view text) {
  static const TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "input";
  write_file(file, text);
  return file;
}

}  // namespace atomcheck::fuzzers

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  atomcheck::fuzzers::read({reinterpret_cast<const char*>(data), size});
  return 0;
}
