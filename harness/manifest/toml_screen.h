// Refuses the text that toml++ cannot be trusted with: it overflows the stack on a key of very many
// parts, and has undefined behaviour on some letters outside ASCII where it looks for a blank.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace atomcheck::manifest {

// Throws a UserError that names the file and the line.
void screen_toml(std::string_view text, const std::filesystem::path& file);

// With "?" for each other byte. If this parses, the letters are in strings and comments, where they
// are safe; in a broken value, toml++ looks ahead for a blank even past a quote.
std::string with_ascii_only(std::string_view text);

}  // namespace atomcheck::manifest
