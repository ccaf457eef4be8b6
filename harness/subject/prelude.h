// Works out what must go before a header so that it compiles unedited.
#pragma once

#include <span>

#include "subject/diagnostics.h"
#include "subject/included_files.h"
#include "subject/probe_source.h"

namespace atomcheck::subject {

// What is plainly needed, to save a failed compile.
Prelude first_prelude(std::span<const Subject* const> subjects);

// The prelude with what these errors call for; the same one if nothing would help.
Prelude improved(Prelude prelude, std::span<const Diagnostic> errors, const IncludedFiles& files);

}  // namespace atomcheck::subject
