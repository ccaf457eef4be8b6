// One run of nvcc and ptxas over a source, or its result from the cache.
#pragma once

#include <string>

#include "compile/nvcc_command.h"
#include "compile/toolchain.h"

namespace atomcheck::compile {

struct Build {
  std::string preprocessed;  // empty if the preprocessor failed
  std::string log;           // all that nvcc said
  std::string ptx;           // empty if nvcc failed
  std::string refusal;       // why ptxas does not take the PTX
  std::string cache_problem;
};

// A fault in the source is a result. A tool that dies, or a full disk, is a UserError.
Build build(const Toolchain& tools, const NvccOptions& options, const Arch& arch,
            const std::string& source);

// Only the preprocessed text, or else the log.
Build preprocess(const Toolchain& tools, const NvccOptions& options, const std::string& source);

// What ptxas has against the PTX, or nothing.
std::string assemble(const Toolchain& tools, const Arch& arch, const std::string& ptx);

}  // namespace atomcheck::compile
