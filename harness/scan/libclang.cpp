#include "scan/libclang.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "compile/installation.h"
#include "compile/toolchain.h"
#include "support/error.h"

namespace atomcheck::scan::clang {
namespace {

struct String {
  const void* data;
  unsigned flags;
};

struct Location {
  std::array<const void*, 2> data;
  unsigned offset;
};

struct Range {
  std::array<const void*, 2> data;
  unsigned start;
  unsigned end;
};

struct UnsavedFile {
  const char* name;
  const char* contents;
  unsigned long length;
};

constexpr unsigned keep_going_after_errors = 0x200;
constexpr int visit_next_sibling = 1;
constexpr int public_access = 1;

void* open_library() {
  std::string file = compile::environment_value("ATOMCHECK_LIBCLANG");
  const std::filesystem::path packages = compile::python_packages();
  for (const std::filesystem::path& place :
       {packages.empty() ? packages : packages / "clang/native/libclang.so",
        {ATOMCHECK_LIBCLANG}}) {
    if (file.empty() && std::filesystem::exists(place)) file = place;
  }
  if (file.empty()) file = "libclang.so.13";
  if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  throw UserError(
      fmt::format("scan needs libclang 14 or later: {}; pip install 'atomcheck[scan]', or install "
                  "libclang13 from conda-forge or Debian's libclang-dev and set ATOMCHECK_LIBCLANG "
                  "to the library's file",
                  dlerror()));
}

void* symbol(const char* name) {
  static void* const library = open_library();
  if (void* address = dlsym(library, name)) return address;
  throw UserError(fmt::format("this libclang has no {}; scan needs version 14 or later", name));
}

// The arguments must have exactly the types of the function's parameters.
template <typename Result, typename... Arguments>
Result call(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(symbol(name))(arguments...);
}

std::string taken(String string) {
  const char* letters = call<const char*>("clang_getCString", string);
  std::string text = letters == nullptr ? "" : letters;
  call<void>("clang_disposeString", string);
  return text;
}

Place place_of(Location location) {
  constexpr unsigned* unwanted = nullptr;
  Place place;
  String file{};
  call<void>("clang_getPresumedLocation", location, &file, &place.line, unwanted);
  call<void>("clang_getFileLocation", location, static_cast<void**>(nullptr), unwanted, unwanted,
             &place.offset);
  place.file = taken(file);
  return place;
}

}  // namespace

std::string Type::spelling() const {
  return taken(call<String>("clang_getTypeSpelling", *this));
}
Type Type::canonical() const {
  return call<Type>("clang_getCanonicalType", *this);
}
Type Type::target() const {
  const Type pointee = call<Type>("clang_getPointeeType", *this);
  return pointee.kind == 0 ? *this : pointee;
}
Cursor Type::declaration() const {
  return call<Cursor>("clang_getTypeDeclaration", *this);
}

std::string Cursor::name() const {
  return taken(call<String>("clang_getCursorSpelling", *this));
}
std::string Cursor::display_name() const {
  return taken(call<String>("clang_getCursorDisplayName", *this));
}

std::vector<Cursor> Cursor::children() const {
  std::vector<Cursor> found;
  const auto collect = +[](Cursor child, Cursor /*parent*/, void* list) {
    static_cast<std::vector<Cursor>*>(list)->push_back(child);
    return visit_next_sibling;
  };
  call<unsigned>("clang_visitChildren", *this, collect, static_cast<void*>(&found));
  return found;
}

Cursor Cursor::parent() const {
  return call<Cursor>("clang_getCursorSemanticParent", *this);
}
Type Cursor::type() const {
  return call<Type>("clang_getCursorType", *this);
}
Type Cursor::result_type() const {
  return call<Type>("clang_getCursorResultType", *this);
}
Place Cursor::place() const {
  return place_of(call<Location>("clang_getCursorLocation", *this));
}
Place Cursor::start() const {
  const auto extent = call<Range>("clang_getCursorExtent", *this);
  return place_of(call<Location>("clang_getRangeStart", extent));
}
Place Cursor::end() const {
  const auto extent = call<Range>("clang_getCursorExtent", *this);
  return place_of(call<Location>("clang_getRangeEnd", extent));
}
bool Cursor::is_definition() const {
  return call<unsigned>("clang_isCursorDefinition", *this) != 0;
}
bool Cursor::is_static_member() const {
  return call<unsigned>("clang_CXXMethod_isStatic", *this) != 0;
}
bool Cursor::is_hidden_member() const {
  return call<int>("clang_getCXXAccessSpecifier", *this) > public_access;
}
Kind Cursor::templated_kind() const {
  return call<Kind>("clang_getTemplateCursorKind", *this);
}
std::int64_t Cursor::enumerator_value() const {
  return call<long long>("clang_getEnumConstantDeclValue", *this);
}
Cursor Cursor::primary_template() const {
  return call<Cursor>("clang_getSpecializedCursorTemplate", *this);
}
int Cursor::template_argument_count() const {
  return call<int>("clang_Cursor_getNumTemplateArguments", *this);
}
Type Cursor::type_argument(unsigned position) const {
  return call<Type>("clang_Cursor_getTemplateArgumentType", *this, position);
}
std::int64_t Cursor::value_argument(unsigned position) const {
  return call<long long>("clang_Cursor_getTemplateArgumentValue", *this, position);
}

void require_library() {
  symbol("clang_createIndex");
}

TranslationUnit::TranslationUnit(const std::string& text, const std::string& standard)
    : index_(call<void*>("clang_createIndex", 0, 0)) {
  const std::string language = "-std=" + standard;
  const auto arguments = std::to_array<const char*>(
      {"-xc++", language.c_str(), "-undef", "-nostdinc", "-w", "-ferror-limit=0",
       "-fno-spell-checking", "-fbracket-depth=1024"});
  UnsavedFile file{"preprocessed.cpp", text.data(), text.size()};
  unit_ = call<void*>("clang_parseTranslationUnit", index_, file.name, arguments.data(),
                      static_cast<int>(arguments.size()), &file, 1U, keep_going_after_errors);
  if (unit_ != nullptr) return;
  call<void>("clang_disposeIndex", index_);
  throw UserError("libclang gave up on it");
}

// NOLINTNEXTLINE(bugprone-exception-escape): every libclang that can parse has these two
TranslationUnit::~TranslationUnit() {
  call<void>("clang_disposeTranslationUnit", unit_);
  call<void>("clang_disposeIndex", index_);
}

Cursor TranslationUnit::root() const {
  return call<Cursor>("clang_getTranslationUnitCursor", unit_);
}

}  // namespace atomcheck::scan::clang
