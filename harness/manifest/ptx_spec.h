// A subject that is a `.func` in a PTX file, from any compiler.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/subject_spec.h"
#include "ptx/module.h"

namespace atomcheck::manifest {

// All of these throw UserError.
ptx::Module read_ptx(const std::filesystem::path& file);

struct PtxCall {
  ptx::Signature function;
  std::vector<std::string> arguments;  // one for each parameter
};

// `call` is like "f({ptr}, 0, {value})". A C++ function also goes by its name before mangling.
PtxCall parse_ptx_call(const ptx::Module& module, std::string_view call);

// Throws the problem, with a list of the module's functions.
[[noreturn]] void refuse_ptx_call(const ptx::Module& module, std::string_view problem);

// Takes the target, and unless it is stated the memory space, from the file.
SubjectSpec completed_from_ptx(SubjectSpec spec, const std::filesystem::path& base);

}  // namespace atomcheck::manifest
