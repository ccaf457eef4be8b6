// Compiles subjects that share a header and flags in one run, and keeps their failures apart.
#pragma once

#include <string>
#include <vector>

#include "subject/compiler.h"
#include "subject/toolchain.h"

namespace atomcheck::subject {

struct Compiled {
  Probe probe;
  bool is_void = false;
  bool header_is_bad = false;      // the error does not depend on the subject
  std::vector<std::string> files;  // the user's files that went into it
};

// One result for each subject. Throws UserError where the tools fail, not the code.
std::vector<Compiled> compile_batch(const Toolchain& tools,
                                    const std::vector<const Subject*>& subjects, const Arch& arch,
                                    Purpose purpose);

}  // namespace atomcheck::subject
