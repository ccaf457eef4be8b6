// The one exception for anything that the user can put right: bad input, a missing tool, a full
// disk. Its message names the cause and the way out. The command line turns it into exit code 2.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

namespace atomcheck {

class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What to tell the user of any exception.
inline std::string message_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "the machine ran out of memory; lower --jobs or --history-calls, or give the run more";
}

}  // namespace atomcheck
