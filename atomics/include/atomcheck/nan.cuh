// The choice that min and max offer about NaN.
#pragma once

namespace atomcheck {

enum class Nan {
  ignore,     // a number beats NaN, as in fmax
  propagate,  // NaN beats a number, as in PyTorch
};

}  // namespace atomcheck
