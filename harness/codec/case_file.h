// Saved cases: JSON files that every later release can open.
#pragma once

#include <filesystem>

#include "model/report.h"

namespace atomcheck::codec {

// Paths are stored relative to the file. The subject's archs and expectations are left out.
void write_case(const std::filesystem::path& file, const Counterexample& example);

// With a root, the subject's files are looked up under it instead of beside the case.
// Throws a UserError that names the file and what is wrong with it.
Counterexample read_case(const std::filesystem::path& file, const std::filesystem::path& root = {});

}  // namespace atomcheck::codec
