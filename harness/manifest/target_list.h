// Lists of targets, as nvcc, CMake and PyTorch spell them.
#pragma once

#include <string>
#include <vector>

namespace atomcheck::manifest {

// One word for each target of lists such as "sm_61,sm_86", "61;86-real", "6.1 8.6+PTX" or "Ampere".
// A word that is no target is kept, for parse_arch to refuse.
std::vector<std::string> target_words(const std::vector<std::string>& lists);

}  // namespace atomcheck::manifest
