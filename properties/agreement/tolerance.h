// Where PTX leaves a result open, so that the simulator and the hardware may differ.
#pragma once

#include <cstdint>
#include <string_view>

#include "agreement/forms.h"
#include "agreement/operands.h"

namespace atomcheck::agreement {

struct Tolerance {
  std::string_view name;
  bool (*applies)(const Form&, const Operands&);
  // Whether both are among the results that are allowed there.
  bool (*allows)(const Form&, ptx::Format, std::uint64_t hardware, std::uint64_t simulated);
};

// Null if there is only one right result.
const Tolerance* tolerance_for(const Form& form, const Operands& operands);

}  // namespace atomcheck::agreement
