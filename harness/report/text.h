// Small pieces of text that every printer needs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace atomcheck::report {

// "1 case", "12,345 cases".
std::string counted(std::uint64_t count, std::string_view noun);
std::string with_commas(std::uint64_t number);

// The words as a command that a shell reads back unchanged.
std::string shell_command(const std::vector<std::string>& words);

// Breaks at spaces into lines of at most `width`, and keeps the text's own line breaks.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

// One line, with its control characters, and those that reorder text, spelt out like \x1b.
std::string printable(std::string_view line);

// "file:line" without the file's folders.
std::string short_source(std::string_view source);

}  // namespace atomcheck::report
