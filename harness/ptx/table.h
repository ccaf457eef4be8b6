// Small constant tables keyed by a word of PTX.
#pragma once

#include <iterator>
#include <optional>
#include <string_view>

namespace atomcheck::ptx {

template <typename Meaning>
struct Row {
  std::string_view word;
  Meaning meaning;
};

template <typename Table>
auto look_up(const Table& table, std::string_view word)
    -> std::optional<decltype(std::begin(table)->meaning)> {
  for (const auto& row : table) {
    if (row.word == word) return row.meaning;
  }
  return std::nullopt;
}

}  // namespace atomcheck::ptx
