// Copies the source lines that a failure ran through into its finding, so that a report can be
// read on a machine without the source.
#pragma once

#include "model/report.h"

namespace atomcheck::results {

// Leaves out a file that cannot be read.
void quote_sources(Report& report);

}  // namespace atomcheck::results
