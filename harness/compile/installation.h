// What lies around the running program: in a checkout, a package, a bundle or a wheel.
#pragma once

#include <filesystem>

namespace atomcheck::compile {

// The folder that holds atomcheck/atomics.cuh. Empty if there is none.
const std::filesystem::path& library_headers();

// The site-packages folder, if pip installed the program. Empty otherwise.
std::filesystem::path python_packages();

}  // namespace atomcheck::compile
