#include "manifest/target_list.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <string_view>

namespace atomcheck::manifest {
namespace {

// These say what is made of the PTX, which is the same for all of them.
std::string without_output_kind(std::string word) {
  for (const std::string_view suffix : {"+ptx", "-real", "-virtual"}) {
    if (word.ends_with(suffix)) word.resize(word.size() - suffix.size());
  }
  return word.starts_with("lto_") ? word.substr(4) : word;
}

void add_target_word(std::vector<std::string>& words, const std::string& word) {
  static const std::map<std::string_view, std::vector<std::string>> generations{
      {"maxwell", {"50", "52"}}, {"pascal", {"60", "61"}},     {"volta", {"70"}},
      {"turing", {"75"}},        {"ampere", {"80", "86"}},     {"ada", {"89"}},
      {"hopper", {"90"}},        {"blackwell", {"100", "120"}}};
  if (const auto named = generations.find(word); named != generations.end()) {
    words.insert(words.end(), named->second.begin(), named->second.end());
  } else {
    words.push_back(word);
  }
}

}  // namespace

std::vector<std::string> target_words(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (std::string list : lists) {
    std::ranges::transform(list, list.begin(), [](unsigned char letter) {
      return letter == ',' || letter == ';' ? ' ' : static_cast<char>(std::tolower(letter));
    });
    std::istringstream stream(list);
    for (std::string word; stream >> word;) add_target_word(words, without_output_kind(word));
  }
  return words;
}

}  // namespace atomcheck::manifest
