// Reads and prints the versioned JSON documents that case and report files are.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace atomcheck::codec {

using Json = nlohmann::ordered_json;

inline constexpr unsigned document_version = 1;

// Indented, with each list of plain values on one line.
std::string print_document(const Json& document);

// Hands the document to `use` if it has a known version and `telling_key`. Any UserError on the way
// comes out as "FILE is not a usable NOUN: ...".
void read_document(const std::filesystem::path& file, std::string_view noun,
                   const char* telling_key, const std::function<void(const Json&)>& use);

}  // namespace atomcheck::codec
