// People paste whole build lines. This keeps the flags that can affect the PTX.
#pragma once

#include <string>
#include <vector>

#include "codec/nvcc_flags.h"

namespace atomcheck::compile {

// Without what chooses inputs, outputs and targets, what is for the linker, and what hides
// warnings.
std::vector<codec::Flag> flags_that_matter(const std::vector<codec::Flag>& flags);

// The same for the value of an -Xcompiler, as one word for each flag.
std::vector<std::string> host_flags_that_matter(const std::string& value);

}  // namespace atomcheck::compile
