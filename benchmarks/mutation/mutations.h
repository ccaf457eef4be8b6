// Small wrong turns in the PTX of a function, one instruction at a time.
#pragma once

#include <string>
#include <vector>

namespace atomcheck::mutation {

struct Mutation {
  std::string family;  // "mask", "rounding"
  std::string before;
  std::string after;   // empty if the instruction is dropped
  std::size_t offset;  // of `before` in the module's text
};

// The mutations of every function in the module but its kernels, in the order of the text.
std::vector<Mutation> mutations_of(const std::string& ptx);

std::string mutated(std::string ptx, const Mutation& mutation);

}  // namespace atomcheck::mutation
