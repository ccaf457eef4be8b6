// Turns a subject's flags into arguments for nvcc. nvcc hands its arguments to a shell, so paths
// and macros go to the preprocessor in a response file, which no shell reads.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compile/toolchain.h"
#include "model/subject.h"

namespace atomcheck::compile {

struct NvccOptions {
  std::vector<std::string> arguments;
  std::string response;  // the response file's text
  std::filesystem::path ccbin;
};

// Includes the flags of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS. Throws UserError for a flag that
// cannot be passed on.
NvccOptions nvcc_options(const Toolchain& tools, const Subject& subject, const Arch& arch);

// Puts what the command needs into `scratch`, where nvcc will also keep its own files.
std::vector<std::string> nvcc_command(const Toolchain& tools, const NvccOptions& options,
                                      const std::filesystem::path& scratch);

}  // namespace atomcheck::compile
