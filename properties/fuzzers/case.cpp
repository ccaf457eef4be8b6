// Any file is either refused as a UserError, or is a case or a collection of them.

#include "codec/case_file.h"
#include "input.h"
#include "support/error.h"

namespace atomcheck::fuzzers {

void read(std::string_view text) {
  const std::filesystem::path file = as_file(text);
  try {
    codec::read_case(file);
    codec::read_case(file, std::filesystem::current_path());
  } catch (const UserError&) {  // NOLINT(bugprone-empty-catch): it may be a collection
  }
  try {
    codec::read_collection(file);
  } catch (const UserError&) {
    return;
  }
}

}  // namespace atomcheck::fuzzers
