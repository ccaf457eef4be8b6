// Compiles subjects that share a header and flags in one run, and keeps their failures apart.
#pragma once

#include <string>
#include <vector>

#include "compile/compiler.h"
#include "compile/toolchain.h"
#include "probe/probe_source.h"

namespace atomcheck::compile {

struct Compiled {
  probe::Probe probe;
  bool header_is_bad = false;  // the error does not depend on the subject
  probe::Prelude prelude;
  std::vector<std::string> files;  // the user's files that went into it
};

// One result for each subject. Throws UserError where the tools fail, not the code.
std::vector<Compiled> compile_batch(const Toolchain& tools,
                                    const std::vector<const Subject*>& subjects, const Arch& arch,
                                    probe::Purpose purpose);

}  // namespace atomcheck::compile
