// Any text is either refused as a UserError, or is a manifest or a header that describes itself.

#include "input.h"
#include "manifest/manifest_file.h"
#include "support/error.h"

namespace atomcheck::fuzzers {

void read(std::string_view text) {
  try {
    if (text.starts_with("//")) {
      manifest::read_annotated_header(as_file(text));
    } else {
      // From there, the library's own manifest finds its headers.
      manifest::parse_manifest(text, "atomics/input.toml");
    }
  } catch (const UserError&) {
    return;
  }
}

}  // namespace atomcheck::fuzzers
