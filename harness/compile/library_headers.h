// Finds atomcheck's own library, which any subject may include without a flag.
#pragma once

#include <filesystem>

namespace atomcheck::compile {

// The folder that holds atomcheck/atomics.cuh: in the package or bundle that this program is part
// of, or else in the checkout that it was built from. Empty if there is none.
const std::filesystem::path& library_headers();

}  // namespace atomcheck::compile
