// Has libclang list the device functions in what nvcc's preprocessor made of a file. Macros and
// conditionals are therefore settled exactly as in the real build.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scan/function.h"

namespace atomcheck::scan {

struct Declarations {
  std::vector<Function> functions;
  std::set<std::string> number_classes;  // those that are named like a number format
};

// Many headers of a tree are read through the same file, which is then parsed once.
class DeclarationCache {
 public:
  // The functions that may reach an atomic, in the files outside `toolchain_directories`.
  // `standard` is like "c++17". Any thread may call this. Throws UserError.
  const Declarations& declarations_in(const std::string& preprocessed, const std::string& standard,
                                      const std::vector<std::string>& toolchain_directories);

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Declarations> parsed;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // by the text's hash
};

}  // namespace atomcheck::scan
