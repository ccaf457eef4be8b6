// Takes each subject's probe out of the PTX that nvcc made of a batch.
#pragma once

#include <vector>

#include "subject/batch.h"
#include "subject/build.h"
#include "subject/diagnostics.h"
#include "subject/included_files.h"
#include "subject/probe_source.h"

namespace atomcheck::subject {

struct BuiltBatch {
  Prelude prelude;
  Build build;
  IncludedFiles files;
  std::vector<Diagnostic> diagnostics;
};

// The subjects are those of the build, in its order; it has PTX.
std::vector<Compiled> read_probes(const Toolchain& tools, const BuiltBatch& built,
                                  const std::vector<const Subject*>& subjects, const Arch& arch);

}  // namespace atomcheck::subject
