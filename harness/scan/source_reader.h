// Finds a way to compile one file of a tree, and lists its functions that may reach an atomic.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compile/toolchain.h"
#include "scan/build_flags.h"
#include "scan/calls.h"
#include "scan/declarations.h"
#include "scan/tree.h"

namespace atomcheck::scan {

struct DeclaredFunction {
  Function function;
  std::set<Arch> archs;  // for which it is defined
};

struct Source {
  std::filesystem::path file;
  Subject setting;                 // the header, includes, flags and targets that compile it
  std::vector<Arch> archs;         // those of the targets that it does compile for
  std::optional<Arch> spare_arch;  // for functions that none of those has
  std::vector<DeclaredFunction> functions;
  std::set<std::string> number_classes;
  std::optional<Obstacle> obstacle;  // to the whole file, or to one of its targets
  std::uint32_t obstacle_line = 0;
};

struct ReadingOptions {
  compile::Toolchain tools;
  CompileCommands* commands = nullptr;
  std::vector<std::string> flags;  // go after the build's
  std::vector<std::string> includes;
  std::vector<Arch> archs;        // outrank the build's
  std::vector<Arch> usual_archs;  // where neither names any
  DeclarationCache* declarations = nullptr;
};

Source read_source(const std::filesystem::path& file, const Tree& tree,
                   const ReadingOptions& options);

// The functions that went into a file's kernels, or nothing if it does not compile.
struct Usage {
  Subject setting;
  std::set<Use> uses;
};

std::optional<Usage> usage_in(const std::filesystem::path& file, const Tree& tree,
                              const ReadingOptions& options);

}  // namespace atomcheck::scan
