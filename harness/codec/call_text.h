// The C++ expression that calls a subject, with its placeholders.
#pragma once

#include <string>
#include <string_view>

#include "model/semantics.h"

namespace atomcheck::codec {

// Throws UserError if a placeholder is unknown, or missing, or of no use to the op.
void validate_call(std::string_view call, Op op);

// The first function or class that the call names, or nothing.
std::string callee_of(std::string_view call);

}  // namespace atomcheck::codec
