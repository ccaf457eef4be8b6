// Finds out whether this machine can check an atomic, by checking one.
#pragma once

#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// The report's notes describe the compiler and the GPU.
Report doctor(pipeline::Options options);

}  // namespace atomcheck::cli
