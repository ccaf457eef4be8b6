// The formats of well-known C++ types.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/format.h"

namespace atomcheck::manifest {

// What a C++ type holds.
struct TypeFacts {
  unsigned bytes = 0;
  std::vector<Format> members;  // one for a number or a vector; none if they are not known
  bool is_complex = false;

  bool operator==(const TypeFacts&) const = default;
};

// Knows the built-in, <cstdint>, CUDA and PyTorch names, and any library's `complex<T>`.
std::optional<TypeFacts> facts_of_type(std::string_view type);

// The same, for a type that is one number or vector.
std::optional<Format> format_of_type(std::string_view type);

}  // namespace atomcheck::manifest
