// Makes plain functions of templates: with the arguments that the tree's kernels give them, or
// else with the standard types.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scan/function.h"

namespace atomcheck::scan {

// What in a call is a scan's own choice. A wrong result may then be the choice's fault.
enum class Guess : std::uint8_t { none, type, argument };

struct Instance {
  Function function;  // without template parameters
  Guess guess = Guess::none;
  std::vector<std::string> context;  // the template arguments that are not the cell's type
  unsigned block_size = 0;           // if one of them is that
};

// A function that went into a module, as the demangler words it.
struct Use {
  std::string scope;
  std::string name;
  std::vector<std::string> arguments;
  std::vector<std::string> parameters;

  auto operator<=>(const Use&) const = default;
};

// Takes PTX that was compiled with line information, which names the inlined functions.
std::set<Use> uses_in(std::string_view ptx);

std::vector<Instance> used_instances(const Function& function, const std::set<Use>& uses);

// None if some template parameter is neither a number's type nor a constant with few values.
std::vector<Instance> guessed_instances(const Function& function,
                                        const std::set<std::string>& number_classes);

}  // namespace atomcheck::scan
