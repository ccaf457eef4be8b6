// Any file is either refused as a UserError, or is a history, in any format.

#include "codec/history_file.h"
#include "input.h"
#include "support/error.h"

namespace atomcheck::fuzzers {

void read(std::string_view text) {
  const std::filesystem::path file = as_file(text);
  for (const Format format : {Format::i8, Format::f16, Format::u64}) {
    try {
      codec::read_history(file, format, [&](const codec::RecordedCall& call) {
        if ((call.operand | call.expected | call.returned.value_or(0)) > mask_of(format)) {
          throw std::logic_error("a value is wider than its format");
        }
      });
    } catch (const UserError&) {
      continue;
    }
  }
}

}  // namespace atomcheck::fuzzers
