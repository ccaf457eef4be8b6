// Writes a saved case as a CUDA program that needs only nvcc and the subject's own header.
#pragma once

#include <filesystem>
#include <string>

#include "compile/compiler.h"
#include "model/report.h"

namespace atomcheck::reproduce {

struct Reproducer {
  std::string source;
  std::string command;  // builds and runs it, in the folder that it lies in
};

// The program is to be stored as `file`, from where it names the header. The subject is compiled,
// to learn what must go before that header. Throws UserError.
Reproducer reproducer_for(const Counterexample& example, const std::filesystem::path& file,
                          const compile::Settings& compiler);

}  // namespace atomcheck::reproduce
