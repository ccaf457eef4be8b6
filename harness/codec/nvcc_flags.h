// Reads nvcc's flags, in all their spellings.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace atomcheck::codec {

// An option that takes a value has its short name here. Any other word is an option as it stands.
struct Flag {
  std::string option;
  std::string value;

  bool names_folder() const { return option == "-I" || option == "-isystem"; }
  bool names_path() const { return names_folder() || option == "-include"; }
};

// Blanks separate words, except between quotes or after a backslash. Nothing is expanded. Throws
// UserError if a quote is not closed.
std::vector<std::string> split_command_line(std::string_view text);

// Throws UserError if an option lacks its value.
std::vector<Flag> parse_flags(const std::vector<std::string>& words);

// The words for these flags, in one spelling: "-I", "folder", "-D", "NAME=1", "-O3".
std::vector<std::string> words_of(const std::vector<Flag>& flags);

// The flags with `change` applied to every path in them.
std::vector<std::string> map_paths(const std::vector<std::string>& words,
                                   const std::function<std::string(const std::string&)>& change);

}  // namespace atomcheck::codec
