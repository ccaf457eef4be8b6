// Makes the failures in a report from another machine or folder replayable from this one.
#pragma once

#include "model/report.h"

namespace atomcheck::results {

// Paths move along from the folder that the report's command ran in to the current one, unless the
// header is only where it was. A case file that cannot be replayed from here is forgotten.
void relocate(Report& report);

}  // namespace atomcheck::results
