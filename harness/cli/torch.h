// What --torch stands for.
#pragma once

#include <string>
#include <vector>

namespace atomcheck::cli {

// The include paths and defines that PyTorch builds its CUDA extensions with, for the PyTorch of
// the python3 on PATH. Throws UserError.
std::vector<std::string> torch_flags();

}  // namespace atomcheck::cli
