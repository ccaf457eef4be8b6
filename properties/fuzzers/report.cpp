// Any file is either refused as a UserError, or is a report that every printer can show.

#include "codec/report_file.h"
#include "input.h"
#include "report/html.h"
#include "report/junit.h"
#include "report/terminal.h"
#include "support/error.h"

namespace atomcheck::fuzzers {

void read(std::string_view text) {
  Report merged;
  try {
    merged = codec::read_report(as_file(text));
  } catch (const UserError&) {
    return;
  }
  report::terminal_text(merged, {});
  report::junit_xml(merged, {});
  report::html_page(merged, {});
  codec::report_json(merged);
}

}  // namespace atomcheck::fuzzers
