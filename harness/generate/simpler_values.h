// Which values are easier to read than others.
#pragma once

#include <vector>

#include "model/format.h"

namespace atomcheck::generate {

// 0 for zero, and more for longer and odder values.
unsigned complexity_of(Format format, Bits value);

// Values of lower complexity, simplest first.
std::vector<Bits> simpler_values(Format format, Bits value);

}  // namespace atomcheck::generate
