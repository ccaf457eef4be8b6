// Turns libclang's view of one function into all that it takes to write a call to it.
#pragma once

#include <string>
#include <string_view>

#include "scan/function.h"
#include "scan/libclang.h"

namespace atomcheck::scan {

bool is_class(const clang::Cursor& cursor);

// The type as code outside its namespace would write it.
std::string type_text(const clang::Type& type);

// All but the function's place and body. `text` is what was parsed.
Function signature_at(const clang::Cursor& cursor, std::string_view text);

}  // namespace atomcheck::scan
