// Works out what must go before a header so that it compiles unedited.
#pragma once

#include <span>

#include "compile/diagnostics.h"
#include "probe/included_files.h"
#include "probe/probe_source.h"

namespace atomcheck::compile {

// What is plainly needed, to save a failed compile.
probe::Prelude first_prelude(std::span<const Subject* const> subjects);

// The prelude with what these errors call for; the same one if nothing would help.
probe::Prelude improved_prelude(probe::Prelude prelude, std::span<const Diagnostic> errors,
                                const probe::IncludedFiles& files);

}  // namespace atomcheck::compile
