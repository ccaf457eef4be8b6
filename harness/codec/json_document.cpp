#include "codec/json_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/case.h"
#include "support/error.h"
#include "support/files.h"

namespace atomcheck::codec {
namespace {

constexpr std::size_t max_json_depth = 32;

std::string on_one_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void print_value(std::string& text, const Json& value, std::size_t indent) {
  const bool flat = value.is_array() && std::ranges::all_of(value, &Json::is_primitive);
  if (value.is_primitive() || value.empty() || flat) {
    text += on_one_line(value);
    return;
  }
  text += value.is_array() ? '[' : '{';
  for (auto item = value.begin(); item != value.end(); ++item) {
    text += item == value.begin() ? "\n" : ",\n";
    text.append(indent + 2, ' ');
    if (value.is_object()) text += on_one_line(item.key()) + ": ";
    print_value(text, *item, indent + 2);
  }
  text += '\n';
  text.append(indent, ' ');
  text += value.is_array() ? ']' : '}';
}

// Copying a value recurses, so deep nesting would overflow the stack, and a table past the limit on
// calls would take gigabytes to parse. The parser's own callback could tell too, but takes
// quadratic time.
void require_within_limits(std::string_view text) {
  std::vector<std::size_t> rows{0};  // of each list or object that is open
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && (text[at] == ']' || text[at] == '}') && rows.size() > 1) {
      rows.pop_back();
    } else if (!quoted && (text[at] == '[' || text[at] == '{')) {
      if (rows.size() > max_json_depth) {
        throw UserError(fmt::format("it nests deeper than {} levels", max_json_depth));
      }
      if (rows.back()++ > max_slots) {
        throw UserError(fmt::format("it has a table of more than {} rows", max_slots));
      }
      rows.push_back(0);
    }
  }
}

Json parse_document(const std::string& text) {
  require_within_limits(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UserError(fmt::format("it is cut short or is not JSON ({:.200}); restore or delete it",
                                message.substr(message.find(' ') + 1)));
  }
}

void require_ours(const Json& document, const char* telling_key) {
  const bool versioned = document.contains("format") && document["format"].is_number_unsigned();
  if (versioned && document["format"] > document_version) {
    throw UserError(
        fmt::format("it has format {}, which is newer than this release's {}; update atomcheck",
                    document["format"].dump(), document_version));
  }
  if (!versioned || document["format"] != document_version || !document.contains(telling_key)) {
    throw UserError(fmt::format("it is another kind of file, without \"format\": {} and \"{}\"",
                                document_version, telling_key));
  }
}

}  // namespace

std::string print_document(const Json& document) {
  std::string text;
  print_value(text, document, 0);
  return text + '\n';
}

void read_document(const std::filesystem::path& file, std::string_view noun,
                   const char* telling_key, const std::function<void(const Json&)>& use) {
  const std::string text = read_file(file);
  try {
    const Json document = parse_document(text);
    require_ours(document, telling_key);
    use(document);
  } catch (const UserError& error) {
    throw UserError(fmt::format("{} is not a usable {}: {}", file.string(), noun, error.what()));
  }
}

}  // namespace atomcheck::codec
