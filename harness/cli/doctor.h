// Finds out whether this machine can check an atomic, by checking one.
#pragma once

#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::cli {

// The report's notes describe the compiler and the GPU.
Report doctor(engine::Options options);

}  // namespace atomcheck::cli
