// Saved cases: JSON files that every later release can open.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace atomcheck::codec {

// Paths are stored relative to the file. The subject's archs and expectations are left out.
void write_case(const std::filesystem::path& file, const Counterexample& example);

// With a root, the subject's files are looked up under it instead of beside the case.
// Throws a UserError that names the file and what is wrong with it.
Counterexample read_case(const std::filesystem::path& file, const std::filesystem::path& root = {});

// The same for a collection, whose file's name has this ending.
inline constexpr std::string_view collection_suffix = ".kept.json";
void write_collection(const std::filesystem::path& file, const Collection& collection);
Collection read_collection(const std::filesystem::path& file,
                           const std::filesystem::path& root = {});
bool is_collection(const std::filesystem::path& file);

// Of cases and of collections, at any depth, in the order of their paths.
std::vector<std::filesystem::path> case_files_under(const std::filesystem::path& folder);

}  // namespace atomcheck::codec
