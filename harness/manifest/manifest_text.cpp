#include "manifest/manifest_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "codec/case_paths.h"
#include "codec/nvcc_flags.h"
#include "manifest/type_names.h"
#include "model/names.h"

namespace atomcheck::manifest {
namespace {

constexpr std::size_t line_width = 88;

std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool is_control = (letter >= 0 && letter < ' ') || letter == '\x7f';
    result +=
        is_control ? fmt::format("\\u{:04x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result + '"';
}

std::string toml_list(const std::vector<std::string>& items, std::size_t width = line_width) {
  std::string text = "[";
  std::size_t line_start = 0;
  for (const std::string& item : items) {
    if (text.size() > 1) {
      const bool is_full = text.size() - line_start + item.size() > width;
      if (is_full) line_start = text.size();
      text += is_full ? ",\n  " : ", ";
    }
    text += toml_string(item);
  }
  return text + ']';
}

template <typename Value>
std::vector<std::string> names_of(const std::vector<Value>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Value& value : values) names.emplace_back(name_of(value));
  return names;
}

std::vector<std::string> kind_names(KindSet kinds) {
  std::vector<Kind> listed = every<Kind>();
  std::erase_if(listed, [&](Kind kind) { return !kinds.contains(kind); });
  return names_of(listed);
}

std::string outcome_text(const Expectation& expectation) {
  if (expectation.compile_error) return toml_string("error");
  const std::vector<std::string> names = kind_names(expectation.kinds);
  if (names.size() > 1) return toml_list(names, std::string::npos);
  return toml_string(names.empty() ? "pass" : names.front());
}

}  // namespace

std::vector<Entry> source_entries(const Subject& subject, const std::filesystem::path& folder) {
  const auto from_folder = [&](const std::string& path) {
    return codec::path_near(path, folder).string();
  };
  std::vector<std::string> includes;
  std::ranges::transform(subject.includes, std::back_inserter(includes), from_folder);
  std::vector<std::string> flags;
  for (const codec::Flag& flag : codec::parse_flags(codec::map_paths(subject.flags, from_folder))) {
    if (flag.option == "-I" || flag.option == "-D" || flag.option == "-U") {
      flags.push_back(flag.option + flag.value);
    } else {
      std::ranges::move(codec::words_of({flag}), std::back_inserter(flags));
    }
  }
  return {{"header", toml_string(from_folder(subject.header))},
          {"include", toml_list(includes)},
          {"flags", toml_list(flags)},
          {"arch", toml_list(names_of(subject.archs))}};
}

std::vector<Entry> call_entries(const Subject& subject) {
  const Semantics& claims = subject.semantics;
  std::vector<Entry> entries{{"name", toml_string(subject.name)},
                             {"call", toml_string(subject.call)},
                             {"type", toml_string(subject.type)}};
  const auto add = [&](bool is_unusual, const char* key, auto value) {
    if (is_unusual) entries.emplace_back(key, toml_string(name_of(value)));
  };
  add(format_of_type(subject.type) != claims.format, "format", claims.format);
  add(true, "op", claims.op);
  add(subject.returns_stated, "returns", claims.returns);
  add(subject.spaces.size() == 1, "space", subject.spaces.front());
  add(claims.scope != Scope::device, "scope", claims.scope);
  add(claims.collective != Collective::none, "collective", claims.collective);
  if (subject.block_size != 0)
    entries.emplace_back("block-size", std::to_string(subject.block_size));
  return entries;
}

Entry expect_entry(const Subject& subject) {
  if (subject.expect_on.empty()) return {"expect", outcome_text(subject.expect.value())};
  std::vector<std::string> parts;
  parts.reserve(subject.expect_on.size() + 1);
  for (const auto& [arch, expectation] : subject.expect_on) {
    parts.push_back(line_of({name_of(arch), outcome_text(expectation)}));
  }
  if (subject.expect) parts.push_back(line_of({"default", outcome_text(*subject.expect)}));
  return {"expect", fmt::format("{{ {} }}", fmt::join(parts, ", "))};
}

Entry kinds_entry(std::string key, KindSet kinds) {
  return {std::move(key), toml_list(kind_names(kinds))};
}

std::string line_of(const Entry& entry) {
  return entry.first + " = " + entry.second;
}

}  // namespace atomcheck::manifest
