#include "scan/declarations.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "probe/included_files.h"
#include "probe/probe_source.h"
#include "scan/libclang.h"
#include "scan/reach.h"
#include "scan/signature.h"
#include "scan/type_text.h"
#include "support/hash.h"
#include "support/stop.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

using clang::Cursor;

// nvcc overloads functions as C++ does, wherever they run, which clang's CUDA mode does not. So
// the text is parsed as C++, with marks for the execution spaces and with launches as plain calls.
std::string as_plain_cxx(const std::string& preprocessed) {
  std::string text = boost::replace_all_copy(preprocessed, "__attribute__((device))",
                                             R"(__attribute__((annotate("device"))))");
  text = boost::replace_all_copy(text, "__attribute__((global))",
                                 R"(__attribute__((annotate("kernel"))))");
  for (std::size_t at = text.find("<<<"); at != std::string::npos; at = text.find("<<<", at + 1)) {
    const std::size_t end = text.find(">>>", at);
    if (end == std::string::npos || text.find(';', at) < end) continue;
    for (; at < end + 3; ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
  return text;
}

class DeclarationWalker {
 public:
  DeclarationWalker(std::string_view text, const std::vector<std::string>& toolchain)
      : text_(text), toolchain_(toolchain) {}

  Declarations walk(const Cursor& root) && {
    visit_children(root);
    return std::move(found_);
  }

 private:
  void visit_children(const Cursor& parent) {
    throw_if_stopped();
    for (const Cursor& child : parent.children()) {
      const bool is_users = is_users_file(child.place().file);
      if (is_class(child) && child.is_definition()) note_class(child, is_users);
      if (is_users) visit(child);
    }
  }

  void visit(const Cursor& cursor) {
    using enum clang::Kind;
    const clang::Kind kind = cursor.kind;
    if (kind == function || kind == method || kind == function_template) {
      add_function(cursor);
    } else if (is_class(cursor) || kind == name_space || kind == linkage || kind == unexposed ||
               kind == friend_declaration) {
      visit_children(cursor);
    }
  }

  bool is_users_file(const std::string& file) {
    const auto [entry, is_new] = users_files_.try_emplace(file);
    if (is_new) entry->second = !probe::is_under_any(file, toolchain_);
    return entry->second;
  }

  void note_class(const Cursor& cursor, bool is_users) {
    const std::string type = type_text(cursor.type());
    const bool is_alias = !is_users && !type.starts_with("__");
    if (!is_alias && format_named(type)) found_.number_classes.insert(type);
  }

  void add_function(const Cursor& cursor) {
    const std::vector<Cursor> children = cursor.children();
    const auto is_marked = [&](std::string_view mark) {
      return std::ranges::any_of(children, [&](const Cursor& child) {
        return child.kind == clang::Kind::annotation && child.name() == mark;
      });
    };
    const auto body = std::ranges::find(children, clang::Kind::body, &Cursor::kind);
    if (body == children.end() || (!is_marked("device") && !is_marked("kernel"))) return;

    Function function = signature_at(cursor, text_);
    function.name = probe::in_users_words(function.name, {});
    function.is_kernel = is_marked("kernel");
    function.file = std::filesystem::absolute(cursor.place().file).lexically_normal();
    function.line = cursor.place().line;
    function.first_line = std::min(function.line, cursor.start().line);
    function.last_line = std::max(function.line, body->end().line);

    const std::uint32_t start = body->start().offset;
    const std::string code = probe::in_users_words(
        without_directives(text_.substr(start, body->end().offset - start)), {});
    function.holds_atomic = has_built_in_atomic(code);
    for (const std::string_view word : words_in(code)) function.mentions.emplace(word);
    found_.functions.push_back(std::move(function));
  }

  static std::string without_directives(std::string_view code) {
    std::string result;
    for (const std::string_view line : lines_of(code)) {
      if (!line.starts_with('#')) result.append(line).append("\n");
    }
    return result;
  }

  std::string_view text_;
  const std::vector<std::string>& toolchain_;
  std::map<std::string, bool> users_files_;
  Declarations found_;
};

}  // namespace

const Declarations& DeclarationCache::declarations_in(
    const std::string& preprocessed, const std::string& standard,
    const std::vector<std::string>& toolchain_directories) {
  const std::string key = hash_text(preprocessed);
  std::unique_lock all(mutex_);
  Entry& entry = entries_[key];
  all.unlock();
  const std::scoped_lock lock(entry.mutex);
  if (entry.parsed) return *entry.parsed;
  const std::string text = as_plain_cxx(preprocessed);
  const clang::TranslationUnit unit(text, standard);
  Declarations parsed = DeclarationWalker(text, toolchain_directories).walk(unit.root());
  parsed.functions = those_reaching_atomics(std::move(parsed.functions));
  return entry.parsed.emplace(std::move(parsed));
}

}  // namespace atomcheck::scan
