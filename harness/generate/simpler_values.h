// Which values are easier to read than others.
#pragma once

#include <vector>

#include "model/fields.h"

namespace atomcheck::generate {

// 0 for zero, and more for longer and odder values.
unsigned complexity_of(const Fields& fields, CellBits value);

// Values of lower complexity, simplest first.
std::vector<CellBits> simpler_values(const Fields& fields, CellBits value);

}  // namespace atomcheck::generate
