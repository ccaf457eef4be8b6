#include "manifest/manifest_file.h"

// toml++ asserts on some bad input, which it goes on to refuse if it is let.
#define TOML_ASSERT(condition) static_cast<void>(0)

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <limits>
#include <map>

#include "codec/nvcc_flags.h"
#include "manifest/subject_spec.h"
#include "manifest/toml_screen.h"
#include "manifest/unique_names.h"
#include "model/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

constexpr std::uintmax_t max_manifest_bytes = 1U << 22;

constexpr auto manifest_keys = std::to_array<std::string_view>(
    {"header",    "function",     "call",          "type",  "op",    "format",     "include",
     "flags",     "returns",      "nan",           "space", "scope", "collective", "values",
     "ulp",       "block-size",   "arch",          "name",  "allow", "deny",       "expect",
     "scenario",  "setup",        "verify",        "grid",  "block", "order",      "fields",
     "reference", "operand-type", "operand-fields"});

// What the keys of one table, over its defaults, say.
struct SubjectTable {
  SubjectSpec spec;
  std::optional<Expectation> expect;
  std::map<Arch, Expectation> expect_on;
};

// Takes any letter case, underscores, and singular or plural.
std::string_view canonical_key(std::string_view written) {
  std::string key(written);
  for (char& letter : key) {
    const auto lowered = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    letter = letter == '_' ? '-' : lowered;
  }
  if (key == "nvcc-flags") return "flags";
  if (key == "arches") return "arch";
  for (const std::string_view known : manifest_keys) {
    if (key == known || key == std::string(known) + 's' || key + 's' == known) return known;
  }
  throw UserError(
      fmt::format("unknown key '{}'; use one of: {}", written, fmt::join(manifest_keys, " ")));
}

std::string text_in(const toml::node& node, std::string_view key) {
  if (const auto* text = node.as_string()) return text->get();
  if (key == "arch" && node.is_integer()) return std::to_string(node.as_integer()->get());
  throw UserError(fmt::format("'{}' takes text in quotes", key));
}

std::vector<std::string> list_in(const toml::node& node, std::string_view key) {
  if (!node.is_array()) return {text_in(node, key)};
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(text_in(item, key));
  return items;
}

unsigned number_in(const toml::node& node, std::string_view key) {
  const std::int64_t number = node.is_integer() ? node.as_integer()->get() : -1;
  if (number < 0 || number > std::numeric_limits<unsigned>::max()) {
    throw UserError(fmt::format("'{}' takes a whole number from 0 to 2^32 - 1", key));
  }
  return static_cast<unsigned>(number);
}

std::string with_environment(std::string_view text) {
  return substitute(text, "${", [](const std::string& name) -> std::string {
    if (const char* value = std::getenv(name.c_str())) return value;
    throw UserError(fmt::format("the environment variable {} is not set; set it first", name));
  });
}

std::vector<std::string> each_with_environment(std::vector<std::string> items) {
  for (std::string& item : items) item = with_environment(item);
  return items;
}

Expectation expectation_in(const toml::node& node) {
  std::vector<std::string_view> outcomes{"pass", "error"};
  const auto first_kind = outcomes.size();
  for (const Kind kind : every<Kind>()) outcomes.push_back(name_of(kind));

  Expectation expectation;
  bool passes = false;
  bool fails = false;
  const std::vector<std::string> words = split_lists(list_in(node, "expect"));
  for (const std::string& word : words) {
    const std::size_t index = index_of_word(word, outcomes, "outcome");
    passes = passes || outcomes[index] == "pass";
    expectation.compile_error = expectation.compile_error || outcomes[index] == "error";
    if (index < first_kind) continue;
    expectation.kinds.insert(parse<Kind>(word));
    fails = fails || !is_caveat(parse<Kind>(word));
  }
  if ((passes && fails) || (expectation.compile_error && words.size() > 1)) {
    throw UserError(fmt::format("no subject can end as {}; expect one", fmt::join(words, " and ")));
  }
  return expectation;
}

void set_expectations(SubjectTable& table, const toml::node& node) {
  table.expect.reset();
  table.expect_on.clear();
  if (!node.is_table()) {
    table.expect = expectation_in(node);
    return;
  }
  for (const auto& [arch, outcome] : *node.as_table()) {
    if (arch.str() == "default") {
      table.expect = expectation_in(outcome);
    } else {
      table.expect_on[parse_arch(arch.str())] = expectation_in(outcome);
    }
  }
}

void set_key(SubjectTable& table, std::string_view key, const toml::node& node) {
  static const std::map<std::string_view, std::string SubjectSpec::*> texts{
      {"function", &SubjectSpec::function},
      {"call", &SubjectSpec::call},
      {"format", &SubjectSpec::format},
      {"returns", &SubjectSpec::returns},
      {"nan", &SubjectSpec::nan},
      {"scope", &SubjectSpec::scope},
      {"order", &SubjectSpec::order},
      {"collective", &SubjectSpec::collective},
      {"values", &SubjectSpec::values},
      {"scenario", &SubjectSpec::scenario},
      {"setup", &SubjectSpec::setup},
      {"verify", &SubjectSpec::verify},
      {"reference", &SubjectSpec::reference},
      {"operand-type", &SubjectSpec::operand_type},
      {"name", &SubjectSpec::name}};
  static const std::map<std::string_view, std::vector<std::string> SubjectSpec::*> lists{
      {"type", &SubjectSpec::types},    {"op", &SubjectSpec::ops},
      {"space", &SubjectSpec::spaces},  {"arch", &SubjectSpec::archs},
      {"allow", &SubjectSpec::allow},   {"deny", &SubjectSpec::deny},
      {"fields", &SubjectSpec::fields}, {"operand-fields", &SubjectSpec::operand_fields}};

  SubjectSpec& spec = table.spec;
  if (texts.contains(key)) spec.*texts.at(key) = text_in(node, key);
  if (lists.contains(key)) spec.*lists.at(key) = list_in(node, key);
  if (key == "header") spec.header = with_environment(text_in(node, key));
  if (key == "include") spec.includes = each_with_environment(list_in(node, key));
  if (key == "flags") {
    spec.flags = each_with_environment(
        node.is_array() ? list_in(node, key) : codec::split_command_line(text_in(node, key)));
  }
  if (key == "ulp") spec.ulp = number_in(node, key);
  if (key == "block-size") spec.block_size = number_in(node, key);
  if (key == "grid") spec.grid = number_in(node, key);
  if (key == "block") spec.block = number_in(node, key);
  if (key == "expect") set_expectations(table, node);
}

class ManifestReader {
 public:
  ManifestReader(std::string_view text, std::filesystem::path file) : file_(std::move(file)) {
    screen_toml(text, file_);
    try {
      static_cast<void>(toml::parse(with_ascii_only(text)));
      root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw UserError(
          fmt::format("{}: this is not TOML: {}", place_of(error.source()), error.description()));
    }
  }

  std::vector<Subject> read_tables(SubjectTable defaults) {
    const toml::array* tables = nullptr;
    for (const auto& [key, node] : root_) {
      if (key.str() == "defaults" && node.is_table()) {
        defaults.spec.inherited = apply(*node.as_table(), defaults);
      } else if (is_subject_key(key.str()) && node.is_array_of_tables() && tables == nullptr) {
        tables = node.as_array();
      } else {
        throw UserError(fmt::format(
            "{}: unknown key '{}' here; a manifest has one [defaults] and [[subject]] tables",
            place_of(key.source()), key.str()));
      }
    }
    if (tables == nullptr) {
      throw UserError(fmt::format("{} has no subjects; add a [[subject]] table", file_.string()));
    }
    for (const toml::node& table : *tables) add(*table.as_table(), defaults);
    return with_unique_names(std::move(listed_));
  }

  std::vector<Subject> read_annotation(SubjectTable defaults) {
    defaults.spec.header = std::filesystem::absolute(file_);
    default_name_ = file_.stem();
    if (root_.contains("subject") || root_.contains("subjects")) return read_tables(defaults);
    add(root_, defaults);
    return with_unique_names(std::move(listed_));
  }

 private:
  static bool is_subject_key(std::string_view key) { return key == "subject" || key == "subjects"; }

  std::string place_of(const toml::source_region& region) const {
    return fmt::format("{}:{}", file_.string(), std::max(region.begin.line, 1U));
  }

  template <typename Step>
  void at(const toml::source_region& region, const Step& step) const {
    try {
      step();
    } catch (const UserError& error) {
      throw UserError(fmt::format("{}: {}", place_of(region), error.what()));
    }
  }

  // Returns the keys that it set.
  std::vector<std::string> apply(const toml::table& keys, SubjectTable& table) const {
    std::vector<std::string> seen;
    for (const auto& entry : keys) {
      at(entry.first.source(), [&] {
        const std::string_view key = canonical_key(entry.first.str());
        if (std::ranges::count(seen, key) > 0) {
          throw UserError(fmt::format("'{}' is given twice; keep one", key));
        }
        seen.emplace_back(key);
        set_key(table, key, entry.second);
      });
    }
    return seen;
  }

  void add(const toml::table& keys, SubjectTable table) {
    SubjectSpec& spec = table.spec;
    const std::vector<std::string> own = apply(keys, table);
    const auto is_own = [&](std::string_view key) { return std::ranges::count(own, key) > 0; };
    std::erase_if(spec.inherited, is_own);
    if (is_own("call") && !is_own("function")) spec.function.clear();
    if (is_own("function") && !is_own("call")) spec.call.clear();
    if ((is_own("function") || is_own("call")) && !is_own("scenario")) spec.scenario.clear();
    const bool named = !spec.name.empty();
    if (!named) spec.name = default_name_;

    at(keys.source(), [&] {
      for (Subject& subject : resolve(spec, std::filesystem::absolute(file_).parent_path())) {
        subject.expect = table.expect;
        subject.expect_on = table.expect_on;
        listed_.push_back({std::move(subject), place_of(keys.source()), named});
      }
    });
  }

  std::filesystem::path file_;
  toml::table root_;
  std::string default_name_;
  std::vector<ListedSubject> listed_;
};

// Keeps the header's line numbers.
std::string annotation_of(std::string_view header) {
  constexpr std::string_view marker = "//:";
  std::string text;
  for (const std::string_view line : lines_of(without_bom(header))) {
    if (!line.starts_with("//") && !trim(line).empty()) break;
    if (line.starts_with(marker)) text += line.substr(marker.size());
    text += '\n';
  }
  return text;
}

}  // namespace

std::vector<Subject> read_manifest(const std::filesystem::path& file, Headers headers) {
  return parse_manifest(read_file(file, max_manifest_bytes), file, headers);
}

std::vector<Subject> parse_manifest(std::string_view text, const std::filesystem::path& file,
                                    Headers headers) {
  return ManifestReader(text, file).read_tables({.spec{.headers = headers}});
}

std::vector<Subject> read_annotated_header(const std::filesystem::path& file, Headers headers) {
  const std::string annotation = annotation_of(read_file(file, max_manifest_bytes));
  if (trim(annotation).empty()) {
    throw UserError(
        fmt::format("{} does not say what to check; give --function, --type and --op, or start "
                    "the file with lines like: //: function = \"atomic_add\"",
                    file.string()));
  }
  return ManifestReader(annotation, file).read_annotation({.spec{.headers = headers}});
}

}  // namespace atomcheck::manifest
