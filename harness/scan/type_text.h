// Reads and rewrites the text in which a compiler prints a type.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/format.h"

namespace atomcheck::scan {

enum class Passing : std::uint8_t { value, pointer, reference };

// "const volatile float *__restrict" is a pointer to a constant "float".
struct PassedType {
  Passing passing = Passing::value;
  std::string target;
  bool is_const = false;

  bool is_writable() const { return passing != Passing::value && !is_const; }
};

PassedType passed_type(std::string_view type);

// Also takes a class for a 16-bit float if its name says so, which the probe then holds to its
// size.
std::optional<Format> format_named(std::string_view type);

// Replaces each identifier or number with what `replacement` gives for it.
std::string map_words(std::string_view text,
                      const std::function<std::string(std::string_view)>& replacement);

// Replaces $0, $1 and so on.
std::string with_arguments(std::string_view text, const std::vector<std::string>& arguments);
bool mentions_parameter(std::string_view text, std::size_t position);

std::string without_template_arguments(std::string_view name);

// The items of a list, split at the commas that are outside brackets. Repeats stay.
std::vector<std::string> list_items(std::string_view list);

}  // namespace atomcheck::scan
