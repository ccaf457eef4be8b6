// Finds nvcc and the programs that go with it.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "compile/compiler.h"

namespace atomcheck::compile {

struct Toolchain {
  std::filesystem::path nvcc;
  std::filesystem::path ptxas;
  std::filesystem::path ccbin;  // empty for nvcc's own choice
  bool ccbin_chosen = false;    // by the user, so it outranks a -ccbin among a subject's flags
  std::string version;          // "12.9.86"
  std::set<unsigned> targets;
  std::string identity;  // changes whenever the same source may compile to something else
};

// Throws UserError.
Toolchain find_toolchain(const Settings& settings);

// Empty if the variable is not set.
std::string environment_value(const char* name);

}  // namespace atomcheck::compile
