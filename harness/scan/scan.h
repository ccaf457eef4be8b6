// Finds the atomics of a source tree, and describes each as a subject for `check`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/compiler.h"
#include "model/subject.h"
#include "scan/calls.h"

namespace atomcheck::scan {

struct Request {
  std::vector<std::filesystem::path> paths;  // headers, .cu files and folders
  std::filesystem::path compile_commands;    // empty to do without
  std::vector<std::string> flags;            // with absolute paths; they go after the build's
  std::vector<std::string> includes;         // go before every file
  std::vector<Arch> archs;                   // empty for the build's
  std::vector<Arch> usual_archs;             // where the build names none; not empty
  compile::Settings compiler;
  std::function<void(std::string_view phase, std::uint64_t done, std::uint64_t total)> on_progress;
};

// Code that has an atomic, or may have, and is not checked.
struct Unchecked {
  std::filesystem::path file;
  std::uint32_t line = 0;
  std::string what;  // a function, perhaps with types or targets; empty for the whole file
  Obstacle obstacle;
};

struct Discovery {
  std::vector<Subject> subjects;  // with unique names
  probe::KnownProbes probes;      // of those, as they were compiled on the way
  std::vector<Unchecked> unchecked;
  std::size_t files = 0;       // under the paths
  std::size_t files_read = 0;  // those that mention an atomic
  std::size_t functions = 0;   // that the subjects call
};

// Throws UserError for a path that is missing, and if nvcc or libclang is. A file or a function
// that does not compile is only listed.
Discovery discover(const Request& request);

}  // namespace atomcheck::scan
