// Makes a saved subject's paths relative to its case file, and absolute again.
#pragma once

#include <filesystem>
#include <functional>

#include "model/subject.h"

namespace atomcheck::codec {

// Of the header, the includes and the flags.
void change_paths(Subject& subject, const std::function<std::string(const std::string&)>& change);

// For a file that people read: a path near `folder` as seen from there, so that the two can move
// together, and any other as it is.
std::filesystem::path path_near(const std::filesystem::path& path,
                                const std::filesystem::path& folder);

// Stored paths start with "." or "..", which tells them from names on the include path.
void store_paths(Subject& subject, const std::filesystem::path& file);

// Throws UserError if there is a root and the header is not under it.
void restore_paths(Subject& subject, const std::filesystem::path& file,
                   const std::filesystem::path& root);

}  // namespace atomcheck::codec
