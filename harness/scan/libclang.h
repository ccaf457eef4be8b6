// The part of libclang's C interface that a scan uses. The library is opened at run time, so that
// the other commands work without it and the program stays small. Its ABI is stable, and its
// headers come only with all of LLVM's, so the few types and numbers are stated here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace atomcheck::scan::clang {

// NOLINTNEXTLINE(performance-enum-size): the size is libclang's
enum class Kind : std::int32_t {
  none = 0,
  unexposed = 1,
  structure = 2,
  union_type = 3,
  class_type = 4,
  enumeration = 5,
  field = 6,
  enumerator = 7,
  function = 8,
  parameter = 10,
  method = 21,
  name_space = 22,
  linkage = 23,
  constructor = 24,
  type_parameter = 27,
  value_parameter = 28,
  template_parameter = 29,
  function_template = 30,
  class_template = 31,
  partial_specialization = 32,
  body = 202,
  annotation = 406,
  friend_declaration = 603,
};

struct Cursor;

struct Type {
  std::int32_t kind = 0;
  void* data[2]{};  // NOLINT(modernize-avoid-c-arrays)

  std::string spelling() const;
  Type canonical() const;
  // What a pointer or a reference refers to, or else the type itself.
  Type target() const;
  Cursor declaration() const;
};

struct Place {
  std::string file;  // as the line markers have it
  std::uint32_t line = 0;
  std::uint32_t offset = 0;  // in the parsed text
};

struct Cursor {
  Kind kind = Kind::none;
  std::int32_t extra = 0;
  const void* data[3]{};  // NOLINT(modernize-avoid-c-arrays)

  std::string name() const;
  std::string display_name() const;
  std::vector<Cursor> children() const;
  Cursor parent() const;
  Type type() const;
  Type result_type() const;
  Place place() const;
  Place start() const;
  Place end() const;
  bool is_definition() const;
  bool is_static_member() const;
  bool is_hidden_member() const;  // private or protected
  Kind templated_kind() const;
  std::int64_t enumerator_value() const;

  // Of an explicit specialization of a function.
  Cursor primary_template() const;
  int template_argument_count() const;
  Type type_argument(unsigned position) const;
  std::int64_t value_argument(unsigned position) const;
};

// Throws a UserError that says how to get the library, if it cannot be opened.
void require_library();

// A preprocessed text, parsed as far as it goes. Errors in it are passed over.
class TranslationUnit {
 public:
  TranslationUnit(const std::string& text, const std::string& standard);
  ~TranslationUnit();
  TranslationUnit(const TranslationUnit&) = delete;
  TranslationUnit& operator=(const TranslationUnit&) = delete;

  Cursor root() const;

 private:
  void* index_ = nullptr;
  void* unit_ = nullptr;
};

}  // namespace atomcheck::scan::clang
