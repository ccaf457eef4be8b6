// The command line: the only part of the harness that prints, or chooses an exit code.
#pragma once

#include <string>
#include <vector>

namespace atomcheck::cli {

// Takes the arguments after the program's name, and returns the exit code.
int run(const std::vector<std::string>& arguments);

}  // namespace atomcheck::cli
