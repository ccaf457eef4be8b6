// The formats of well-known C++ types.
#pragma once

#include <optional>
#include <string_view>

#include "model/format.h"

namespace atomcheck::manifest {

// Knows the built-in, <cstdint>, CUDA and PyTorch names.
std::optional<Format> format_of_type(std::string_view type);

}  // namespace atomcheck::manifest
