// Any text is either refused as a UserError, or is a manifest or a header that describes itself.

#include "codec/manifest_file.h"
#include "input.h"
#include "support/error.h"

namespace atomcheck::fuzzers {

void read(std::string_view text) {
  try {
    if (text.starts_with("//")) {
      codec::read_annotated_header(as_file(text));
    } else {
      // From there, the library's own manifest finds its headers.
      codec::parse_manifest(text, "atomics/input.toml");
    }
  } catch (const UserError&) {
    return;
  }
}

}  // namespace atomcheck::fuzzers
