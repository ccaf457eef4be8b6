// Takes each subject's probe out of the PTX that nvcc made of a batch.
#pragma once

#include <vector>

#include "compile/batch.h"
#include "compile/build.h"
#include "compile/diagnostics.h"
#include "probe/included_files.h"
#include "probe/probe_source.h"

namespace atomcheck::compile {

struct BuiltBatch {
  probe::Prelude prelude;
  Build build;
  probe::IncludedFiles files;
  std::vector<Diagnostic> diagnostics;
};

// The subjects are those of the build, in its order; it has PTX.
std::vector<Compiled> read_probes(const Toolchain& tools, const BuiltBatch& built,
                                  const std::vector<const Subject*>& subjects, const Arch& arch);

}  // namespace atomcheck::compile
