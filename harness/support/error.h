// The one exception for anything that the user can put right: bad input, a missing tool, a full
// disk. Its message names the cause and the way out. The command line turns it into exit code 2.
#pragma once

#include <stdexcept>

namespace atomcheck {

class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace atomcheck
