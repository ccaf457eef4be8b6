// Text as it must be written to stay text in HTML and XML.
#pragma once

#include <string>
#include <string_view>

namespace atomcheck::report {

// For content and quoted attributes. What XML cannot hold, such as a control character or a byte
// that is not UTF-8, becomes U+FFFD.
std::string escaped(std::string_view text);

}  // namespace atomcheck::report
